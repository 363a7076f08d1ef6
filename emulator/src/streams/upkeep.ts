import type { Change, Ledger } from '../log/index.ts';
import type { Stream } from './catalog/resources.ts';
import { isNotFound } from './errors.ts';
import type { Parts } from './parts.ts';

/**
 * Drops all that time has made due. Reads apply retention for themselves, so this is what frees the disk of
 * a stream that nobody reads. A step that fails, say on a full disk, does not hold up the others.
 */
export async function upkeep(parts: Parts): Promise<void> {
  parts.events.emit('tick');
  parts.buckets.forgetFull();
  for (const stream of parts.catalog.activeStreams()) await tidyStream(parts, stream);
  await attempt(parts, () => parts.catalog.finishDiscards());
  await attempt(parts, () => parts.catalog.forgetHistory());
  await attempt(parts, () => forgetRemovedStreams(parts, parts.ledgers.groups));
  await attempt(parts, () => forgetRemovedStreams(parts, parts.ledgers.extensions));
}

export async function tidyStream(parts: Parts, { id }: Stream): Promise<void> {
  const { catalog, partitions, heads, groups, idempotentPuts, deliveries } = parts;
  const steps: ((stream: Stream) => Promise<unknown>)[] = [
    (stream) => heads.catchUp(stream),
    (stream) => Promise.all(partitions.of(stream).map((partition) => partition.applyRetention())),
    (stream) => heads.dropIdle(stream),
    (stream) => groups.removeUnused(stream),
    (stream) => idempotentPuts.forgetExpired(stream),
    (stream) => deliveries.settle(stream),
  ];
  for (const step of steps) {
    // Looked up for each step, as the stream may be changed or deleted meanwhile.
    const stream = catalog.table('streams').get(id);
    if (stream && partitions.isOpen(stream.uuid)) await attempt(parts, () => step(stream));
  }
}

async function forgetRemovedStreams<Tables>({ partitions }: Parts, ledger: Ledger<Tables>): Promise<void> {
  const tables = ledger
    .tableNames()
    .filter((table) => !partitions.isOpen(table.slice(table.indexOf('/') + 1)));
  const rows = tables.flatMap((table) =>
    [...ledger.table(table as keyof Tables).keys()].map((key) => ({ table, key, value: undefined })),
  );
  if (rows.length > 0) await ledger.write(rows as Change<Tables>[]);
}

async function attempt({ logger }: Parts, step: () => Promise<unknown>): Promise<void> {
  await step().catch((error: Error) => {
    // A stream that is deleted meanwhile needs no more upkeep.
    if (!isNotFound(error)) logger.error(`Upkeep failed, and will be tried again: ${error.message}`);
  });
}
