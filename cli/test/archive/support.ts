import { readFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { createLogger, parseSettings } from '@headway/common';
import { runProducer } from '@headway/producer';
import { startSimulator } from '@headway/simulator';
import { queryArchive } from '../../../testing/archive.ts';
import { linesOf } from '../../../testing/headway.ts';

/** The first block of code in this language in the report's manual. */
export function documented(language) {
  const manual = readFileSync(new URL('../../../docs/report.md', import.meta.url), 'utf8');
  return new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(manual)[1];
}

export const LIVE_TABLE = documented('sql').replace(/'arrivals\/.*?'/, 'archive');

/** What the producer makes of a simulator: each poll's board, and the values that it published. */
export async function simulatedPolls(options, count, variables = {}, afterPoll = () => {}) {
  const polls = [];
  let printed = '';
  let served = null;
  const simulator = await startSimulator({
    requestsPerBoard: 1,
    onRequest({ board }) {
      served = board;
    },
    ...options,
  });
  await runProducer({
    settings: parseSettings({ TFL_BASE_URL: simulator.url, POLL_INTERVAL_SEC: '0', ...variables }),
    logger: createLogger('silent'),
    signal: new AbortController().signal,
    polls: count,
    dryRunTo: new Writable({
      write(text, _encoding, done) {
        printed += text;
        done();
      },
    }),
    onPoll() {
      const board = served;
      polls.push({
        values: linesOf(printed),
        get board() {
          return board.rows();
        },
      });
      printed = '';
      afterPoll(simulator, polls.length);
    },
  }).finally(() => simulator.close());
  return polls;
}

export const placesIn = (dir) =>
  queryArchive(dir, 'SELECT partition, "offset"::INTEGER AS "offset" FROM archive ORDER BY ALL');
export const placesOf = (messages) => messages.map(({ partition, offset }) => ({ partition, offset }));
