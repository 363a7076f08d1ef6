import { REMOVAL } from '@headway/common';
import type { Held } from './cache.ts';
import type { Row } from './row.ts';

/** A message that is to be sent. `key` is its `predictionKey`. */
export type Change =
  { kind: 'upsert'; key: string; row: Row } | { kind: 'removal'; key: string; row: Row; clockMs: number };

/** The first two are 40% of a record, and say nothing of a bus that has gone. The rest are written anew. */
const NOT_REPEATED = ['$type', 'timing', 'operationType', 'predictionKey', 'removedAt'];
const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** Only a name that starts in one of these ways can be among them. An escape can spell any. */
const SUSPECT_NAME = new RegExp(String.raw`\s*(?="(?:\$|timi|op|pr|re|[^"]*\\))(${STRING})`, 'y');
/** Runs to the next brace, bracket or comma that is not in a string. */
const TO_NEXT_MARK = new RegExp(String.raw`(?:[^"{}[\],]|${STRING})*.`, 'y');

export function removal({ key, row }: Held, clockMs: number): Change {
  return { kind: 'removal', key, row, clockMs };
}

/**
 * The message's value, in two parts that are cheaper to write than to join. TfL's text is never parsed and
 * written again, which could change it: a long number would be rounded.
 */
export function valueParts(change: Change): [fromTfl: string, ours: string] {
  const key = `"predictionKey":${JSON.stringify(change.key)}`;
  if (change.kind === 'upsert') return [change.row.text.slice(0, -1), `,${key}}`];
  // It keeps its old `timestamp`, so it displaces nothing for a reader that keeps the newest.
  const removedAt = new Date(change.clockMs).toISOString();
  return [
    `{${repeatedFields(change.row.text)}`,
    `"operationType":${REMOVAL},${key},"removedAt":"${removedAt}"}`,
  ];
}

/** The fields that a removal repeats, each with a comma after it. */
function repeatedFields(text: string): string {
  let fields = '';
  let keptFrom = 1;
  for (let start = 1; start < text.length; ) {
    const end = endOfField(text, start);
    SUSPECT_NAME.lastIndex = start;
    const name = SUSPECT_NAME.exec(text)?.[1];
    if (name && NOT_REPEATED.includes(name.includes('\\') ? JSON.parse(name) : name.slice(1, -1))) {
      fields += text.slice(keptFrom, start);
      keptFrom = end;
    }
    start = end;
  }
  return keptFrom < text.length ? `${fields}${text.slice(keptFrom, -1)},` : fields;
}

/** Just past the comma or brace that ends one of the row's own fields. */
function endOfField(text: string, start: number): number {
  TO_NEXT_MARK.lastIndex = start;
  for (let depth = 0; TO_NEXT_MARK.test(text); ) {
    const mark = text[TO_NEXT_MARK.lastIndex - 1];
    if (mark === '{' || mark === '[') depth++;
    else if (depth === 0) return TO_NEXT_MARK.lastIndex;
    else if (mark !== ',') depth--;
  }
  return text.length;
}
