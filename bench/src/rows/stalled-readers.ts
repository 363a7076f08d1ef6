import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Fetch } from '@headway/emulator/kafka-wire';
import { call } from '../clients/http.ts';
import { requestBytes } from '../clients/kafka-socket.ts';
import { STREAM_ID, startEmulator, TOPIC } from '../programs/emulator.ts';
import { kcatRead, kcatWrite, type MessageFile, writeMessageFile } from '../programs/kcat.ts';
import type { Contestant, Row } from '../row.ts';

const MEMORY = 'peak MB';
const READ = 'a sound reader s';
const FETCH_BYTES = 50 << 20;

function stalling(count: number, file: MessageFile, settleMs: number): Contestant {
  return async (scope) => {
    const { program, brokers, kafkaPort, endpoint } = await startEmulator(scope);
    await kcatWrite(scope, brokers, file);
    const path = `/20180418/streams/${STREAM_ID}`;
    const start = JSON.stringify({ partition: '0', type: 'TRIM_HORIZON' });
    const cursor = JSON.parse((await call(`${endpoint}${path}/cursors`, start)).text).value;
    const get = `GET ${path}/messages?cursor=${cursor} HTTP/1.1\r\nhost: localhost\r\n\r\n`;
    const topics = [{ name: TOPIC, partitions: [{ index: 0, offset: 0, maxBytes: FETCH_BYTES }] }];
    const fetch = requestBytes(Fetch, 11, { maxBytes: FETCH_BYTES, topics });

    for (let index = 0; index < count; index++) {
      const [port, request] = index % 2 ? [kafkaPort, fetch] : [Number(new URL(endpoint).port), get];
      const socket = connect({ host: '127.0.0.1', port }).on('error', () => {});
      scope.defer(() => socket.destroy());
      await once(socket, 'connect');
      socket.write(request);
    }
    await sleep(settleMs);
    return { [READ]: await kcatRead(scope, brokers, file.count), [MEMORY]: program.peakMemoryMB() };
  };
}

export const stalledReaders: Row = {
  name: 'stalled-readers',
  about: '1,000 readers over Kafka and REST ask for all they can and take none of it, beside 100',
  needs: ['kcat', 'linux'],
  maxRounds: 3,
  async prepare(scope, tiny) {
    const file = await writeMessageFile(scope, tiny ? 500 : 30_000);
    return tiny
      ? { few: stalling(2, file, 0), many: stalling(20, file, 0) }
      : { few: stalling(100, file, 3000), many: stalling(1000, file, 3000) };
  },
  targets: [
    { label: 'Peak memory in MB with 100', of: ['few', MEMORY], atMost: 400 },
    { label: 'Peak memory in MB with 1,000', of: ['many', MEMORY], atMost: 400 },
  ],
};
