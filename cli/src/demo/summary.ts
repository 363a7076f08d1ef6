import type { Prediction } from '@headway/common';
import { describePrediction } from './changes.ts';
import type { DemoConsumer } from './consumer.ts';
import { counted, figure, labelled, say, styled } from './screen.ts';
import type { Show } from './show.ts';

const EXAMPLES_PER_MISMATCH = 3;

/** Prints the totals and the check, and says whether it holds. */
export function summarise({ totals, expected }: Show, consumer: DemoConsumer, unconfirmed: number): boolean {
  const { polls, fetched, published, removed } = totals;
  const repeats = consumer.repeats > 0 ? `${figure(consumer.repeats)} of them more than once` : 'each once';
  say(
    '',
    styled('bold', 'Summary'),
    labelled('fetched', `${counted(fetched, 'row')} in ${counted(polls, 'poll')}`),
    labelled(
      'published',
      `${counted(published + removed, 'message')}: ${figure(published)} new or changed, ${figure(removed)} removed`,
    ),
    labelled('consumed', `${counted(consumer.consumed, 'message')}, ${repeats}`),
    '',
  );

  if (unconfirmed > 0) {
    return verdict(
      false,
      `Not checked: stopped within a board, ${counted(unconfirmed, 'message')} unconfirmed.`,
    );
  }
  const { missing, extra } = expected.compare(consumer.board.values());
  if (missing.length + extra.length > 0) {
    verdict(false, 'The folded stream does NOT equal the board.');
    listRows(missing, 'on the board, but missing or different in the stream');
    listRows(extra, 'in the stream, but not on the board');
    return false;
  }
  if (consumer.repeats > 0) return verdict(false, 'The group did not resume from where it had committed.');
  if (expected.size === 0) {
    say('  No rows were polled, so there is nothing to compare.');
    return true;
  }
  const { size, inGrace } = expected;
  verdict(
    true,
    `The folded stream equals the board: ${counted(size - inGrace, 'row')}${inGrace > 0 ? ',' : '.'}`,
  );
  if (inGrace > 0) say(`    plus ${figure(inGrace)} that just left it, still in their one-poll grace.`);
  return true;
}

function verdict(holds: boolean, text: string): boolean {
  say(holds ? styled('green', `  ✓ ${text}`) : styled('red', `  ✗ ${text}`));
  return holds;
}

function listRows(rows: Prediction[], what: string): void {
  if (rows.length === 0) return;
  const examples = rows
    .slice(0, EXAMPLES_PER_MISMATCH)
    .map((row) => `      ${describePrediction(row)}`.trimEnd());
  say(`    ${counted(rows.length, 'row')} ${what}:`, ...examples);
}
