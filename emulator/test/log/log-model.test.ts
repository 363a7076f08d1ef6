import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeBatch, type Log } from '../../src/log/index.ts';
import { FakeDisk } from './support/fake-disk.ts';
import { batchOf, openLog } from './support/logs.ts';

const batch = fc.record({
  count: fc.integer({ min: 1, max: 4 }),
  // Both sides of the index's interval and of the scanner's read-ahead.
  valueBytes: fc.constantFrom(0, 10, 1500, 6000, 40_000),
  timestampMs: fc.nat(50),
});
const append = fc.record({
  batches: fc.array(batch, { minLength: 1, maxLength: 3 }),
  clockStepMs: fc.constantFrom(0, 1, 1, 5, -3, 4_000_000),
  skipOffsets: fc.constantFrom(0, 0, 7),
  writeId: fc.maxSafeNat(),
});
const share = fc.double({ min: 0, max: 1, noNaN: true });
const step = fc.oneof(
  { weight: 4, arbitrary: fc.record({ appends: fc.array(append, { minLength: 1, maxLength: 4 }) }) },
  fc.record({ dueShare: share, keepShare: fc.option(share, { nil: undefined, freq: 2 }) }),
  fc.record({ restart: fc.constantFrom('clean', 'kill', 'power cut') }),
);
const probe = fc.record({ share, maxBytes: fc.constantFrom(0, 500, 20_000, 1e6), timestampMs: fc.nat(52) });

/** The same log as a plain array. */
class Model {
  held = [];
  startOffset = 0;
  endOffset = 0;

  append(batches, { appendedAtMs, skipOffsets, writeId }) {
    this.endOffset += skipOffsets;
    const firstOffset = this.endOffset;
    for (const { bytes, recordCount, maxTimestampMs } of batches) {
      const baseOffset = this.endOffset;
      this.endOffset += recordCount;
      this.held.push({
        sizeBytes: bytes.length,
        timestampMs: maxTimestampMs,
        stored: {
          baseOffset,
          lastOffset: this.endOffset - 1,
          appendedAtMs: Math.max(appendedAtMs, this.held.at(-1)?.stored.appendedAtMs ?? -Infinity),
          writeId,
        },
      });
    }
    return firstOffset;
  }

  expire({ appendedUpToMs, keepFromOffset = Infinity }) {
    const isDue = ({ stored }) => stored.appendedAtMs <= appendedUpToMs && stored.lastOffset < keepFromOffset;
    while (this.held.length > 0 && isDue(this.held[0]))
      this.startOffset = this.held.shift().stored.lastOffset + 1;
  }

  read(offset, maxBytes) {
    let roomBytes = maxBytes;
    return this.held
      .filter(({ stored }) => stored.lastOffset >= offset)
      .filter(({ sizeBytes }, index) => {
        roomBytes -= sizeBytes;
        return index === 0 || roomBytes >= 0;
      })
      .map(({ stored }) => stored);
  }

  offsetAtTime(timestampMs) {
    const found = this.held.find((held) => held.timestampMs >= timestampMs);
    return found && { offset: found.stored.baseOffset, timestampMs: found.timestampMs };
  }
}

async function expectAgreement(log: Log, model: Model, { share, maxBytes, timestampMs }) {
  expect([log.startOffset, log.endOffset]).toEqual([model.startOffset, model.endOffset]);
  expect(log.oldestAppendedAtMs).toBe(model.held[0]?.stored.appendedAtMs);
  expect(log.newestAppendedAtMs).toBe(model.held.at(-1)?.stored.appendedAtMs);
  expect(log.sizeBytes).toBe(model.held.reduce((sum, { sizeBytes }) => sum + 40 + sizeBytes, 0));

  const offset = Math.round(share * model.endOffset);
  const batches = await log.read(offset, maxBytes);
  expect(batches.map(({ bytes, ...stored }) => stored)).toEqual(model.read(offset, maxBytes));
  for (const { bytes, baseOffset } of batches) expect(decodeBatch(bytes)[0].offset).toBe(baseOffset);

  expect(await log.offsetAtTime(timestampMs)).toEqual(model.offsetAtTime(timestampMs));
  const highestMs = Math.max(...model.held.map((held) => held.timestampMs));
  expect(await log.newestRecord()).toEqual(model.offsetAtTime(highestMs));
}

test('a log behaves as an array does, through any appends, expiries and restarts', async () => {
  const history = fc.array(fc.tuple(step, probe), { minLength: 5, maxLength: 25 });
  const property = fc.asyncProperty(
    history,
    fc.constantFrom(1, 9, Infinity),
    async (steps, maxSegmentOffsets) => {
      let disk = new FakeDisk();
      let { folder, log, warnings } = await openLog(disk);
      const model = new Model();
      let nowMs = 0;
      for (const [step, probe] of steps) {
        if ('appends' in step) {
          const appends = step.appends.map(async ({ batches, clockStepMs, ...rest }) => {
            nowMs += clockStepMs;
            const options = { ...rest, appendedAtMs: nowMs, maxSegmentOffsets };
            const made = batches.map((it) =>
              batchOf(Array(it.count).fill('x'.repeat(it.valueBytes)), it.timestampMs),
            );
            const expected = model.append(made, options);
            expect(await log.append(made, options)).toBe(expected);
          });
          await Promise.all(appends);
        } else if ('dueShare' in step) {
          const expiry = {
            appendedUpToMs:
              model.held[Math.floor(step.dueShare * model.held.length)]?.stored.appendedAtMs ?? nowMs,
            keepFromOffset: step.keepShare && Math.round(step.keepShare * model.endOffset),
          };
          model.expire(expiry);
          // An earlier one, which arrives with it, must not undo it.
          await Promise.all([
            log.expire(expiry),
            log.expire({ ...expiry, appendedUpToMs: expiry.appendedUpToMs - 2 }),
          ]);
        } else {
          if (step.restart === 'clean') await folder.close();
          disk = step.restart === 'kill' ? disk.afterKill() : disk.afterPowerCut();
          ({ folder, log, warnings } = await openLog(disk));
        }
        await expectAgreement(log, model, probe);
        expect(warnings).toEqual([]);
      }
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: 80,
  });
});
