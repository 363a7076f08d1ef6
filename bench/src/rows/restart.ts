import { startEmulator } from '../programs/emulator.ts';
import { kcatRead, kcatWrite, type MessageFile, requireStored, writeMessageFile } from '../programs/kcat.ts';
import type { Contestant, Row } from '../row.ts';
import type { Scope } from '../scope.ts';

const CLEAN = 'after a clean stop ms';
const KILLED = 'after kill -9 ms';
const MEMORY = 'peak MB reading all';

/** Fills a log now. Each turn adds `tail` just before the kill, so that there is something to recover. */
async function restarting(
  rowScope: Scope,
  file: MessageFile,
  copies: number,
  tail: MessageFile,
): Promise<Contestant> {
  const dataDir = await rowScope.folder();
  const filling = await startEmulator(rowScope, { dataDir });
  for (let copy = 0; copy < copies; copy++) await kcatWrite(rowScope, filling.brokers, file);
  await filling.program.stop('SIGTERM');
  let count = file.count * copies;

  return async (scope) => {
    async function timedStart() {
      const startedMs = performance.now();
      const emulator = await startEmulator(scope, { dataDir });
      const tookMs = performance.now() - startedMs;
      await requireStored(scope, emulator.brokers, count);
      return { ...emulator, tookMs };
    }

    const clean = await timedStart();
    await kcatWrite(scope, clean.brokers, tail);
    await clean.program.stop('SIGKILL');
    count += tail.count;
    const killed = await timedStart();
    await kcatRead(scope, killed.brokers, count);
    return { [CLEAN]: clean.tookMs, [KILLED]: killed.tookMs, [MEMORY]: killed.program.peakMemoryMB() };
  };
}

export const restart: Row = {
  name: 'restart',
  about: 'from starting the process to serving, on a log of 5 GB and on one of 0.5 GB',
  needs: ['kcat', 'linux'],
  maxRounds: 3,
  async prepare(scope, tiny) {
    const file = await writeMessageFile(scope, tiny ? 500 : 500_000);
    const tail = await writeMessageFile(scope, tiny ? 20 : 20_000);
    return { small: await restarting(scope, file, 1, tail), large: await restarting(scope, file, 10, tail) };
  },
  targets: [
    {
      label: 'Ten times the log, after a clean stop',
      of: ['large', CLEAN],
      over: ['small', CLEAN],
      atMost: 2,
    },
    { label: 'Ten times the log, after kill -9', of: ['large', KILLED], over: ['small', KILLED], atMost: 2 },
    { label: 'Peak memory in MB while all of it is read', of: ['large', MEMORY], atMost: 250 },
  ],
};
