import { kinesisStream } from '../clients/kinesis.ts';
import { ociStream } from '../clients/oci.ts';
import type { RestStream } from '../clients/rest-stream.ts';
import { messageValue } from '../data/message.ts';
import { startEmulator } from '../programs/emulator.ts';
import { startKinesalite } from '../programs/kinesalite.ts';
import { requireCount, secondsTaken } from '../rounds.ts';
import type { Figures, Row } from '../row.ts';

const MESSAGES_PER_CALL = 500;
const PUTS = 'put messages/s';
const GETS = 'got messages/s';

async function messagesPerSecond(calls: number, makeCall: () => Promise<number>): Promise<number> {
  const seconds = await secondsTaken(async () => {
    for (let made = 0; made < calls; made++)
      requireCount('messages in a call', await makeCall(), MESSAGES_PER_CALL);
  });
  return (calls * MESSAGES_PER_CALL) / seconds;
}

export const restRate: Row = {
  name: 'rest-rate',
  about: '100 puts and then 100 gets of 500 messages of 1 kB, one call at a time, on disk',
  needs: [],
  async prepare(_, tiny) {
    const calls = tiny ? 2 : 100;
    const values = Array.from({ length: MESSAGES_PER_CALL }, () => btoa(messageValue()));
    const measure = async (stream: RestStream): Promise<Figures> => ({
      [PUTS]: await messagesPerSecond(calls, stream.preparePut(values)),
      [GETS]: await messagesPerSecond(calls, await stream.openReader(MESSAGES_PER_CALL)),
    });
    return {
      emulator: async (scope) =>
        measure(ociStream(await startEmulator(scope, { dataDir: await scope.folder() }))),
      kinesalite: async (scope) => measure(kinesisStream(await startKinesalite(scope, await scope.folder()))),
    };
  },
  targets: [
    { label: "Our puts over kinesalite's", of: ['emulator', PUTS], over: ['kinesalite', PUTS], atLeast: 3 },
    { label: "Our gets over kinesalite's", of: ['emulator', GETS], over: ['kinesalite', GETS], atLeast: 3 },
  ],
};
