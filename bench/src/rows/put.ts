import { costOf } from '../programs/cost.ts';
import { startEmulator, TOPIC } from '../programs/emulator.ts';
import { type MessageFile, requireStored, writeMessageFile } from '../programs/kcat.ts';
import { HEADWAY, Program } from '../programs/process.ts';
import type { Contestant, Row } from '../row.ts';

const CPU = 'CPU s';
const MEMORY = 'peak MB';

type CommandFor = (brokers: string) => string[];

const headway: CommandFor = () => [...HEADWAY, 'put', `--topic=${TOPIC}`];
const kcat: CommandFor = (brokers) => ['kcat', '-b', brokers, '-P', '-t', TOPIC, '-l'];

function writing(commandFor: CommandFor, file: MessageFile): Contestant {
  return async (scope) => {
    const { brokers } = await startEmulator(scope);
    const env = { KAFKA_BOOTSTRAP_SERVERS: brokers, KAFKA_SECURITY_PROTOCOL: 'PLAINTEXT' };
    const cwd = await scope.folder();
    const { cpuSec, peakMB } = await costOf(scope, [...commandFor(brokers), file.path], (command) =>
      new Program(scope, command, { env, cwd }).succeeded(),
    );
    await requireStored(scope, brokers, file.count);
    return { [CPU]: cpuSec, [MEMORY]: peakMB };
  };
}

export const put: Row = {
  name: 'put',
  about: 'the whole process writes a file of a million lines of 1 kB, and one a fifth as long',
  needs: ['kcat', 'time'],
  maxRounds: 3,
  async prepare(scope, tiny) {
    const count = tiny ? 5000 : 1_000_000;
    const file = await writeMessageFile(scope, count);
    return {
      headway: writing(headway, file),
      kcat: writing(kcat, file),
      'headway, a fifth': writing(headway, await writeMessageFile(scope, count / 5)),
    };
  },
  targets: [
    { label: "Our CPU over kcat's", of: ['headway', CPU], over: ['kcat', CPU], atMost: 3 },
    {
      label: 'Memory for five times the lines',
      of: ['headway', MEMORY],
      over: ['headway, a fifth', MEMORY],
      atMost: 1.25,
    },
  ],
};
