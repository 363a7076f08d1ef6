// Goes through a test's cycle again and again in this one process, and prints the milliseconds of each.
import { once } from 'node:events';
import type { Server } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { kinesis } from '../clients/kinesis.ts';
import { messageValue } from '../data/message.ts';
import { requireCount, secondsTaken } from '../rounds.ts';

const MESSAGES = 1000;
const MAX_KINESIS_PUT = 500;
const BUILT_LIBRARY = 'headway-oci/emulator';
const require = createRequire(import.meta.url);

/** Each gives the values that it has read back. */
const CYCLES = {
  async emulator(values: string[]): Promise<unknown[]> {
    const { startEmulator }: typeof import('@headway/emulator') = await import(BUILT_LIBRARY);
    const emulator = await startEmulator({ streams: ['bench'] });
    await emulator.streams.put('bench', values);
    const messages = await emulator.streams.read('bench');
    await emulator.close();
    return messages.map(({ value }) => value);
  },

  /** Its API is the only way to put and read. */
  async kinesalite(values: string[]): Promise<unknown[]> {
    const server: Server = require('kinesalite')({ createStreamMs: 0 });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const ask = async (action: string, input = {}) =>
      JSON.parse((await kinesis(endpoint, action, input)).text || '{}');
    await ask('CreateStream', { ShardCount: 1 });
    while ((await ask('DescribeStreamSummary')).StreamDescriptionSummary.StreamStatus !== 'ACTIVE');
    for (let first = 0; first < values.length; first += MAX_KINESIS_PUT) {
      const share = values.slice(first, first + MAX_KINESIS_PUT);
      await ask('PutRecords', {
        Records: share.map((value) => ({ PartitionKey: 'key', Data: btoa(value) })),
      });
    }
    const start = { ShardId: 'shardId-000000000000', ShardIteratorType: 'TRIM_HORIZON' };
    const { Records } = await ask('GetRecords', await ask('GetShardIterator', start));
    await promisify(server.close).call(server);
    return Records.map(({ Data }: { Data: string }) => atob(Data));
  },
};

const [contestant, count] = process.argv.slice(2);
const values = Array.from({ length: MESSAGES }, messageValue);
for (let turn = 0; turn < Number(count); turn++) {
  let read: unknown[] = [];
  const seconds = await secondsTaken(async () => {
    read = await CYCLES[contestant as keyof typeof CYCLES](values);
  });
  requireCount('messages read back', read.filter((value, index) => value === values[index]).length, MESSAGES);
  console.log(seconds * 1000);
}
