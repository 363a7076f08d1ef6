import { randomBytes } from 'node:crypto';
import pLimit from 'p-limit';
import type { Draft } from './catalog/catalog.ts';
import { ensureFixture, ensureStream, type StreamSpec } from './catalog/fixtures.ts';
import { DEFAULT_COMPARTMENT_ID, type Stream } from './catalog/resources.ts';
import { Settings } from './extensions/settings.ts';
import { forEachInSlices } from './in-slices.ts';
import { assembleParts, type Parts, type PartsOptions } from './parts.ts';
import { STREAMS_AT_ONCE, Upkeep } from './upkeep.ts';

const UPKEEP_EVERY_MS = 5000;

export interface ServiceOptions extends PartsOptions {
  /** Streams that are to be there at the start, and again after a reset. */
  fixtures?: StreamSpec[];
  /** Runs once the fixtures are there, at the start and within each reset. It must not reset or move the clock. */
  prepare?: (service: Service) => Promise<void>;
}

/** OCI Streaming's rules and data, with no protocol. */
export interface Service extends Omit<Parts, 'ledgers' | 'buckets' | 'idempotentPuts'> {
  settings: Settings;
  /** Signs cursors. It lasts over a restart, and changes on a reset. */
  cursorKey(): Buffer;
  ensureStream(spec: StreamSpec): Promise<Stream>;
  /** Tries a write, and says why the data folder takes none, if so. */
  storageFailure(): Promise<string | undefined>;
  /** Resolves once expiry and retention have been applied. */
  advanceClock(advanceMs: number): Promise<void>;
  reset(): Promise<void>;
  /** Leaves the data folder open, for whoever opened it to close. */
  close(): Promise<void>;
}

export async function openService(options: ServiceOptions): Promise<Service> {
  const parts = await assembleParts(options);
  const { catalog, clock, events, partitions } = parts;
  const { reserve } = options.folder;
  const upkeep = new Upkeep(parts, reserve);
  const createFixtures = async () => {
    for (const spec of options.fixtures ?? []) await ensureFixture(parts, spec);
  };

  const openStream = async (stream: Stream) => {
    await partitions.open(stream);
    parts.groups.open(stream);
    // A full disk must not stop the start. A retry of such a put looks for itself.
    await parts.idempotentPuts.recover(stream).catch((error: Error) => parts.logger.warn(error.message));
  };
  await forEachInSlices(catalog.activeStreams(), openStream, STREAMS_AT_ONCE);
  if (!catalog.table('secrets').has('cursor')) await catalog.change((draft) => draftFirstRows(parts, draft));
  await createFixtures();

  // Upkeep, clock moves and resets take turns.
  const inTurn = pLimit(1);
  let isClosed = false;

  const service: Service = {
    ...parts,
    settings: new Settings(catalog, parts.streams, partitions, (stream) => upkeep.tidy(stream)),
    cursorKey: () => Buffer.from(catalog.table('secrets').get('cursor') ?? '', 'hex'),
    ensureStream: (spec) => ensureStream(parts, spec),
    storageFailure: () => reserve.failure(),

    advanceClock: (advanceMs) =>
      inTurn(async () => {
        await clock.advance(advanceMs);
        await upkeep.run();
      }),

    reset: () =>
      inTurn(async () => {
        await catalog.change((draft) => {
          for (const table of [
            'pools',
            'streams',
            'harnesses',
            'workRequests',
            'retryTokens',
            'clock',
          ] as const) {
            for (const key of catalog.table(table).keys()) draft.set(table, key, undefined);
          }
          draftFirstRows(parts, draft);
        });
        clock.rewind();
        parts.faults.clear();
        parts.buckets.clear();
        events.emit('reset');
        await reserve.lendIfFull(createFixtures);
        await upkeep.run();
        await options.prepare?.(service);
      }),

    close: () => {
      isClosed = true;
      clearTimeout(timer);
      return inTurn(async () => {});
    },
  };

  await upkeep.run();
  await options.prepare?.(service);
  const timer = setTimeout(async () => {
    await inTurn(() => upkeep.run());
    if (!isClosed) timer.refresh();
  }, UPKEEP_EVERY_MS).unref();
  return service;
}

/** What an empty emulator holds. */
function draftFirstRows({ pools, clock }: Parts, draft: Draft): void {
  const pool = pools.newDefault(DEFAULT_COMPARTMENT_ID);
  draft.set('pools', pool.id, { ...pool, createdAtMs: pool.createdAtMs - clock.offsetMs });
  draft.set('secrets', 'cursor', randomBytes(32).toString('hex'));
}
