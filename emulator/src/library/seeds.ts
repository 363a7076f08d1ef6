import { readFile } from 'node:fs/promises';
import { type Batch, encodeBatch, inPieces, payloadBytes } from '../log/index.ts';
import { ensureFixture } from '../streams/catalog/fixtures.ts';
import {
  type Message,
  type Service,
  type Stream,
  StreamingError,
  type StreamSpec,
} from '../streams/index.ts';
import { route } from '../streams/messages/routing.ts';
import { streamsCalled, theStreamCalled } from './stream-names.ts';

/** A seed stays in memory, so that a reset gives the same messages even if it came through a pipe. */
const MAX_SEED_BYTES = 256 * 2 ** 20;
const LINE = /(.*)(?:\r\n?|\n|$)/g;
const UTF8_MARK = '\xef\xbb\xbf';

export interface Seed {
  stream: string;
  path: string;
  /** As latin1, which keeps every byte as it is. */
  text: string;
}

/** Reads `STREAM=FILE`. */
export async function readSeed(spec: string): Promise<Seed> {
  const [, stream, path] = /^([^=]+)=(.+)$/s.exec(spec) ?? [];
  if (!stream || !path)
    throw new StreamingError('invalid', `The seed ${JSON.stringify(spec)} is not STREAM=FILE`);
  const bytes = await readFile(path).catch((error: Error) => refuse(path, error.message));
  if (bytes.length > MAX_SEED_BYTES)
    refuse(path, `it is over ${MAX_SEED_BYTES / 2 ** 20} MiB. Use headway put.`);
  const text = bytes.toString('latin1');
  if (/^(\xff\xfe|\xfe\xff)/.test(text)) refuse(path, 'it is saved as UTF-16. Save it as UTF-8.');
  return { stream, path, text: text.startsWith(UTF8_MARK) ? text.slice(UTF8_MARK.length) : text };
}

/** Gives the task that fills the empty streams, at the start and after each reset. */
export function seeding(seeds: Seed[], fixtures: StreamSpec[]): (service: Service) => Promise<void> {
  let hasStarted = false;

  async function streamOf(service: Service, { stream, path }: Seed): Promise<Stream | undefined> {
    if (streamsCalled(service, stream).length > 0) return theStreamCalled(service, stream);
    // It may have been renamed since an earlier start made it.
    const fixture = fixtures.find(({ pool, name }) => stream === name || stream === `${pool}/${name}`);
    if (fixture) return ensureFixture(service, fixture);
    // One that was only in the data folder does not come back after a reset.
    return hasStarted ? undefined : refuse(path, `There is no stream ${stream}. Add it with --stream.`);
  }

  // Every seed is checked before any is written, as a stream that is half filled would never be filled again.
  return async (service) => {
    const fillings = new Map<Stream, Seed[]>();
    for (const seed of seeds) {
      const stream = await streamOf(service, seed);
      if (!stream || !(await isEmpty(service, stream))) continue;
      fillings.set(stream, [...(fillings.get(stream) ?? []), seed]);
    }
    const writes = [...fillings].flatMap(([stream, files]) => writesOf(service, stream, files));
    for (const { partition, batches } of writes) await partition.append(batches, {});
    hasStarted = true;
  };
}

async function isEmpty({ partitions }: Service, stream: Stream): Promise<boolean> {
  const bounds = await Promise.all(partitions.of(stream).map((partition) => partition.bounds()));
  return bounds.every(({ startOffset, endOffset }) => startOffset === endOffset);
}

/** Lines are packed a piece at a time, since a short one takes many times its size as an object. */
function writesOf({ partitions, limits, clock }: Service, stream: Stream, seeds: Seed[]) {
  const writes = partitions.of(stream).map((partition) => ({ partition, batches: [] as Batch[] }));
  const timestampMs = clock.now();
  let turn = 0;
  for (const piece of inPieces(messagesOf(seeds, limits.requestBytes), payloadBytes)) {
    for (const [index, share] of route(piece, stream.partitions, turn).shares)
      writes[index]?.batches.push(encodeBatch(share, timestampMs));
    turn += piece.length;
  }
  return writes.filter(({ batches }) => batches.length > 0);
}

function* messagesOf(seeds: Seed[], maxBytes: number): Generator<Message> {
  for (const { path, text } of seeds) {
    let lineNumber = 0;
    for (const [, line = ''] of text.matchAll(LINE)) {
      lineNumber++;
      if (line.length > maxBytes)
        refuse(path, `line ${lineNumber} has ${line.length} bytes. The limit is ${maxBytes}.`);
      if (/[^ \t]/.test(line)) yield { key: null, value: Buffer.from(line, 'latin1') };
    }
  }
}

function refuse(path: string, reason: string): never {
  throw new StreamingError('invalid', `Cannot seed from ${path}: ${reason}`);
}
