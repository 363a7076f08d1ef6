import { expect, onTestFinished, test } from 'vitest';
import { Fetch } from '../../src/kafka/apis/fetch.ts';
import { ErrorCode } from '../../src/kafka/errors.ts';
import { decodeBatch } from '../../src/log/index.ts';
import { startServer } from '../../src/server.ts';
import { call, TOPIC } from '../kafka/support/broker.ts';
import { batchOf, connectRaw, fetchRequest, startRaw } from '../kafka/support/raw-client.ts';

/** Each batch fills a reply, so the next one is read ahead. */
async function withLargeBatches() {
  const { raw, emulator } = await startRaw();
  for (const letter of 'abcd') await raw.produce(batchOf(letter.repeat(600_000)));
  const fetch = async (request) => (await raw.ask(Fetch, request)).topics[0].partitions[0];
  const at = async (offset) => {
    const { errorCode, records } = await fetch(fetchRequest(offset, { maxBytes: 50e6 }));
    return errorCode || String(decodeBatch(records)[0].value.subarray(0, 1));
  };
  return { emulator, fetch, at };
}

test('a reader gets the offset that it asks for, whatever was read ahead for it', async () => {
  const { at } = await withLargeBatches();
  const letters = [];
  for (const offset of [0, 1, 2, 3, 0, 1, 1, 0, 2, 3]) letters.push(await at(offset));
  expect(letters.join('')).toBe('abcdabbacd');
});

test('what was read ahead is not served once retention has dropped it', async () => {
  const { emulator, at } = await withLargeBatches();
  expect(await at(0)).toBe('a');
  await call(`${emulator.endpoint}/_emulator/clock`, 'POST', { advanceMs: 25 * 3_600_000 });
  expect(await at(1)).toBe(ErrorCode.OFFSET_OUT_OF_RANGE);
});

test("a fetch that names another broker's leader epoch is refused", async () => {
  const { fetch } = await withLargeBatches();
  const request = fetchRequest(0);
  Object.assign(request.topics[0].partitions[0], { currentLeaderEpoch: 3 });
  expect(await fetch(request)).toMatchObject({ errorCode: ErrorCode.UNKNOWN_LEADER_EPOCH });
});

test('a fetch that waits for more after a batch larger than its share still gets that batch', async () => {
  const server = await startServer({ profile: 'open', streams: [TOPIC] });
  onTestFinished(() => server.close());
  const { traffic } = server.service.partitions.get(server.service.streams.all()[0], 0);
  const [reader, writer] = [await connectRaw(server.kafkaPort), await connectRaw(server.kafkaPort)];
  for (const letter of 'ab') await writer.produce(batchOf(letter.repeat(100_000)));
  const request = fetchRequest(1, { minBytes: 500_000, maxWaitMs: 60_000 });
  request.topics[0].partitions[0].maxBytes = 1000;
  const answered = reader.ask(Fetch, request);
  await expect.poll(() => traffic.bytesOut).toBeGreaterThan(0);
  await writer.produce(batchOf('c'));
  const [{ errorCode, records }] = (await answered).topics[0].partitions;
  expect(errorCode).toBe(0);
  expect(decodeBatch(records)).toMatchObject([{ offset: 1 }]);
});
