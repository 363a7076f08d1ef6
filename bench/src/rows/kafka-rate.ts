import { startEmulator } from '../programs/emulator.ts';
import { kcatRead, kcatWrite, requireStored, writeMessageFile } from '../programs/kcat.ts';
import { startMockCluster } from '../programs/mock-cluster.ts';
import type { Row } from '../row.ts';
import type { Scope } from '../scope.ts';

const WRITES = 'write MB/s';
const READS = 'read MB/s';

export const kafkaRate: Row = {
  name: 'kafka-rate',
  about: 'kcat writes 500,000 messages of 1 kB to one partition, and reads them back',
  needs: ['kcat'],
  async prepare(rowScope, tiny) {
    const file = await writeMessageFile(rowScope, tiny ? 2000 : 500_000);
    async function write(scope: Scope, brokers: string) {
      const seconds = await kcatWrite(scope, brokers, file);
      await requireStored(scope, brokers, file.count);
      return { [WRITES]: file.sizeMB / seconds };
    }
    return {
      async synced(scope) {
        const { brokers } = await startEmulator(scope, { dataDir: await scope.folder() });
        return {
          ...(await write(scope, brokers)),
          [READS]: file.sizeMB / (await kcatRead(scope, brokers, file.count)),
        };
      },
      ephemeral: async (scope) => write(scope, (await startEmulator(scope)).brokers),
      mock: async (scope) => write(scope, await startMockCluster(scope)),
    };
  },
  targets: [
    { label: "Synced writes over the mock's", of: ['synced', WRITES], over: ['mock', WRITES], atLeast: 0.5 },
    {
      label: "Ephemeral writes over the mock's",
      of: ['ephemeral', WRITES],
      over: ['mock', WRITES],
      atLeast: 0.75,
    },
    { label: 'Reads over synced writes', of: ['synced', READS], over: ['synced', WRITES], atLeast: 1 },
  ],
};
