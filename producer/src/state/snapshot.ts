import type { Message, Settings } from '@headway/common';
import type { Cache, Step } from '../changes/cache.ts';
import type { EndOffsets } from '../publish/publisher.ts';
import { DamagedJournal, readJournal } from './journal.ts';

// The file is a header, a snapshot (the fewest steps that rebuild the cache), a seal, then each later step.

const FORMAT_VERSION = 1;
const KEYS_PER_LINE = 1000;

type Stream = ReturnType<typeof streamOf>;
type Entry =
  { version: number; stream: Stream } | { sealed: true; ends: EndOffsets } | (Step & { ends?: EndOffsets });

export class ForeignState extends Error {}

/** What a state belongs to. The user is left out: another one writes to the same stream. */
function streamOf(settings: Settings) {
  return {
    'bootstrap address': settings.KAFKA_BOOTSTRAP_SERVERS?.toLowerCase().split(',').sort().join(),
    pool: settings.KAFKA_USERNAME?.match(/ocid1\.streampool\.[^/]*$/)?.[0],
    topic: settings.KAFKA_TOPIC,
    mode: settings.TFL_MODE.join(),
  };
}

/** Values are JSON already, so they go in as they are, not escaped as strings. */
export function encode(entry: Entry): string {
  if (!('sending' in entry)) return JSON.stringify(entry);
  return `{"sending":[${entry.sending.map(({ kept }) => kept).join()}]}`;
}

function decode(json: string): Entry {
  const entry = JSON.parse(json);
  const sending = entry.sending?.map((message: Message) => ({
    predictionKey: message.predictionKey,
    kept: JSON.stringify(message),
  }));
  return sending ? { sending } : entry;
}

export function* snapshot(cache: Cache, ends: EndOffsets, settings: Settings): Generator<string> {
  yield encode({ version: FORMAT_VERSION, stream: streamOf(settings) });
  if (cache.lastBoard) yield encode({ began: cache.lastBoard });
  const all = [...cache.values].map(([predictionKey, kept]) => ({ predictionKey, kept }));
  for (let start = 0; start < all.length; start += KEYS_PER_LINE) {
    const sending = all.slice(start, start + KEYS_PER_LINE);
    const acknowledged: [string, string][] = [];
    for (const { predictionKey } of sending) {
      const fingerprint = cache.fingerprints.peek(predictionKey);
      if (fingerprint) acknowledged.push([predictionKey, fingerprint]);
    }
    yield encode({ sending });
    yield encode({ acknowledged });
  }
  if (cache.isFinished) yield encode({ finished: true });
  yield encode({ sealed: true, ends });
}

/** Replays the file into an empty cache, and returns where the stream ended when it was last written to. */
export async function restore(path: string, cache: Cache, settings: Settings): Promise<EndOffsets> {
  const ends: EndOffsets = {};
  let hasHeader = false;
  let isSealed = false;
  for await (const json of readJournal(path)) {
    const entry = decode(json);
    if ('version' in entry) {
      checkHeader(entry, streamOf(settings));
      hasHeader = true;
      continue;
    }
    Object.assign(ends, entry.ends);
    if ('sealed' in entry) isSealed = true;
    else cache.apply(entry);
  }
  if (!hasHeader || !isSealed) throw new DamagedJournal('it is damaged: part of it is missing');
  restoreAges(cache);
  return ends;
}

function checkHeader({ version, stream }: { version: number; stream: Stream }, expected: Stream): void {
  if (version !== FORMAT_VERSION)
    throw new ForeignState(`its format is version ${version}, not ${FORMAT_VERSION}`);
  const differing = (Object.keys(expected) as (keyof Stream)[]).filter(
    (part) => stream[part] !== expected[part],
  );
  if (differing.length > 0) throw new ForeignState(`it belongs to another ${differing.join(' and ')}`);
}

/** Hits are not journalled, and need not be: a key was last seen on the last board, or else the one before. */
function restoreAges({ lastBoard, fingerprints }: Cache): void {
  if (!lastBoard) return;
  const missing = new Map(lastBoard.missing);
  for (const [predictionKey, fingerprint] of [...fingerprints.rentries()] as [string, string][]) {
    const start = missing.has(predictionKey) ? lastBoard.previousPolledAtMs : lastBoard.polledAtMs;
    fingerprints.set(predictionKey, fingerprint, { start });
  }
}
