import { setImmediate } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import type { FakeDisk } from '../log/support/fake-disk.ts';
import { batchOf, NOW, openLedger, openLog, recordsOf } from '../log/support/logs.ts';
import { atEveryCall, FAILURES, succeeds } from './failures.ts';

// Hundreds of trials to a test.
vi.setConfig({ testTimeout: 300_000 });

const MINUTE_MS = 60_000;

/** Appends, rolls by age and by count, expires and restarts, and notes all that a client was told. */
async function runLog(disk: FakeDisk) {
  const told = { records: [], dueBefore: 0, startOffset: 0, endOffset: 0 };
  const session = async (name: string) => {
    const { folder, log } = await openLog(disk);
    const append = async (id: string, appendedAtMs: number) => {
      const values = [`${id}/0`, `${id}/1`, `${id}/2`].map((value) => value.padEnd(90));
      const options = {
        appendedAtMs,
        maxSegmentOffsets: name === 'first' ? 99 : 10,
        skipOffsets: id.endsWith('b') ? 1 : 0,
      };
      const first = await log.append([batchOf(values.slice(0, 2)), batchOf(values.slice(2))], options);
      expect(first).toBeGreaterThanOrEqual(told.endOffset);
      told.records.push(...values.map((value, index) => ({ offset: first + index, value })));
      told.endOffset = first + 3;
    };
    const expire = async (keepFromOffset: number) => {
      told.dueBefore = Math.max(told.dueBefore, keepFromOffset);
      const before = log.startOffset;
      await log.expire({ appendedUpToMs: Infinity, keepFromOffset });
      if (log.startOffset > before) told.startOffset = log.startOffset;
    };
    for (let round = 0; round < 4; round++) {
      await Promise.all(
        ['a', 'b'].map((part) => succeeds(append(`${name} ${round}${part}`, round * 40 * MINUTE_MS))),
      );
      if (round === 2) await succeeds(expire(name === 'first' ? log.endOffset : log.endOffset - 4));
    }
    await folder.close();
  };
  await succeeds(session('first'));
  await succeeds(session('second'));
  return told;
}

describe.each(Object.keys(FAILURES) as (keyof typeof FAILURES)[])('when %s, at any call', (failure) => {
  test('a log keeps all that it acknowledged or showed, and half of no append', async () => {
    const callCount = await atEveryCall(failure, async (disk) => {
      const told = await runLog(disk);
      const killed = disk.afterKill();
      const shown = await recordsOf((await openLog(killed)).log);
      const isKept = ({ offset }) => offset >= told.dueBefore;

      for (const [crashed, promised] of [
        [disk.afterPowerCut(), told.records],
        [disk.afterPowerCut(), told.records],
        [killed.afterPowerCut(), [...told.records, ...shown]],
      ] as const) {
        const { log, warnings } = await openLog(crashed);
        const found = await recordsOf(log);
        expect(found).toEqual(expect.arrayContaining(promised.filter(isKept)));
        expect(log.startOffset).toBeGreaterThanOrEqual(told.startOffset);
        expect(warnings.filter((warning) => warning.includes('damaged'))).toEqual([]);

        const unacknowledged = found.filter(({ value }) => !told.records.some((it) => it.value === value));
        expect(unacknowledged.length % 3).toBe(0);
        if (failure === 'one call fails') expect(unacknowledged).toEqual([]);
        expect(await log.append([batchOf(['after'])], NOW)).toBeGreaterThanOrEqual(told.endOffset);
      }
    });
    expect(callCount).toBeGreaterThan(80);
  });

  test('a log that writes while it syncs keeps all that it acknowledged, with no hole and no failed write', async () => {
    let overlaps = 0;
    await atEveryCall(failure, async (disk) => {
      let syncs = 0;
      disk.before = async (name, path) => {
        if (name === 'write' && path.endsWith('.segment') && syncs > 0) overlaps++;
        if (name !== 'sync') return;
        syncs++;
        for (let turn = 0; turn < 3; turn++) await setImmediate();
        syncs--;
      };
      const told = [];
      const session = async () => {
        const { folder, log } = await openLog(disk);
        const append = async (id: string) => {
          const offset = await log.append([batchOf([id.padEnd(270_000)])], { ...NOW, maxSegmentOffsets: 4 });
          told.push(`${offset}:${id}`);
        };
        const appends = [];
        for (const id of 'abcdef') {
          appends.push(succeeds(append(id)));
          // Until the log has taken it up, so that the next one is a write of its own.
          for (let turn = 0; turn < (appends.length % 4 === 1 ? 7 : 2); turn++) await setImmediate();
        }
        await Promise.all(appends);
        await folder.close();
      };
      const crashes = [];
      const hold = disk.before;
      disk.before = (name, path) => {
        if (name === 'sync' && disk.callCount % 5 === 0) crashes.push([disk.afterPowerCut(), [...told]]);
        return hold(name, path);
      };
      await succeeds(session());
      const last = disk.afterPowerCut();
      for (const [crashed, promised] of [...crashes, [last, told]]) {
        const { log, warnings } = await openLog(crashed);
        const found = (await recordsOf(log)).map(({ offset, value }) => `${offset}:${value[0]}`);
        expect(found.slice(0, promised.length)).toEqual(promised);
        expect(found).toHaveLength(log.endOffset);
        if (crashed === last && failure === 'one call fails') expect(found).toEqual(told);
        expect(warnings.filter((warning) => warning.includes('damaged'))).toEqual([]);
      }
    });
    expect(overlaps).toBeGreaterThan(20);
  });

  test('a ledger keeps all that it acknowledged, and half of no write, through a snapshot', async () => {
    const padding = 'x'.repeat(530_000);
    const callCount = await atEveryCall(failure, async (disk) => {
      const acknowledged = [];
      const session = async () => {
        const { folder, ledger } = await openLedger(disk);
        for (let round = 0; round < 4; round++) {
          const changes = ['left', 'right'].map((table) => ({ table, key: `${round}`, value: round }));
          const writing = ledger.write([...changes, { table: 'padding', key: '', value: padding }]);
          if (await succeeds(writing)) acknowledged.push(round);
          expect([...ledger.table('left').values()]).toEqual(acknowledged);
        }
        await folder.close();
      };
      await succeeds(session());
      const { ledger } = await openLedger(disk.afterPowerCut());
      expect([...ledger.table('left').values()]).toEqual(expect.arrayContaining(acknowledged));
      expect([...ledger.table('right')]).toEqual([...ledger.table('left')]);
    });
    expect(callCount).toBeGreaterThan(40);
  });
});
