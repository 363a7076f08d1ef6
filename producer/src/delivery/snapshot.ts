import type { Settings } from '@headway/common';
import type { Cache, Held, Step } from '../changes/cache.ts';
import type { FreshBoard } from '../changes/freshness.ts';
import { writeValue } from '../changes/message.ts';
import type { Row } from '../changes/row.ts';
import type { Position } from './position.ts';

// The file is a header, a snapshot (the fewest steps that rebuild the cache), a seal, then each later step.
// The rows of a `sending` step follow it, one to a line, so that damage to a line loses one key at most.

export const FORMAT_VERSION = 2;
const ROWS_PER_PAGE = 500;

/** What a state belongs to. The user is left out: another one writes to the same stream. */
export function streamOf(settings: Settings) {
  return {
    'bootstrap address': settings.KAFKA_BOOTSTRAP_SERVERS?.toLowerCase().split(',').sort().join(),
    pool: settings.KAFKA_USERNAME?.match(/ocid1\.streampool\.[^/]*$/)?.[0],
    topic: settings.KAFKA_TOPIC,
  };
}

export function entriesOf(steps: Step[], position?: Position): Buffer[] {
  return steps.flatMap((step) => {
    if (step.step !== 'sending') return entry({ ...step, position });
    const rows = step.upserts.map(([key, row, value]) => value ?? upsertValue(key, row));
    return [entry({ ...step, upserts: [], position }), ...rows];
  });
}

function upsertValue(key: string, row: Row): Buffer {
  // No character of the key takes more than the six bytes of an escape.
  const room = Buffer.allocUnsafe(row.end - row.start + 6 * key.length + ',"predictionKey":""'.length);
  return room.subarray(0, writeValue({ kind: 'upsert', key, row }, room, 0));
}

function entry(fields: object): Buffer {
  return Buffer.from(JSON.stringify(fields));
}

/** The whole file, a page of entries at a time. */
export function* snapshot(cache: Cache, position: Position, settings: Settings): Generator<Buffer[]> {
  const lastBoards = [...cache.lastBoards.values()];
  yield [entry({ version: FORMAT_VERSION, stream: streamOf(settings) })];
  yield entriesOf(lastBoards.map((board) => ({ step: 'began', board, absent: [], adopted: [] })));
  for (const [board, page] of pagesOf(cache)) {
    const settled = page.filter(({ status }) => status === 'settled');
    yield entriesOf([
      { step: 'sending', board, upserts: page.map(({ key, row }) => [key, row]) },
      {
        step: 'landed',
        upserts: settled.map(({ key, partition, offset }) => [key, partition, offset]),
        removals: [],
      },
    ]);
  }
  const finished = lastBoards.filter(({ feed }) => !cache.unfinished.has(feed));
  yield entriesOf(finished.map(({ feed }) => ({ step: 'finished', feed })));
  yield [entry({ sealed: true, position })];
}

function* pagesOf(cache: Cache): Generator<[FreshBoard, Held[]]> {
  const pages = new Map<FreshBoard, Held[]>();
  for (const held of cache.all()) {
    const page = pages.get(held.lastBoard) ?? [];
    pages.set(held.lastBoard, page);
    if (page.push(held) === ROWS_PER_PAGE) yield [held.lastBoard, page.splice(0)];
  }
  yield* pages;
}
