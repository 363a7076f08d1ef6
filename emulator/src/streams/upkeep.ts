import type { Reserve } from '../log/index.ts';
import { withoutRepeats } from '../repeats.ts';
import type { Stream } from './catalog/resources.ts';
import { isNotFound } from './errors.ts';
import { forEachInSlices } from './in-slices.ts';
import type { Parts } from './parts.ts';

/** Their syncs overlap, which matters when a move of the clock makes every stream due at once. */
export const STREAMS_AT_ONCE = 16;

/**
 * Drops all that time has made due. Reads apply retention for themselves, so this is what frees the disk of
 * a stream that nobody reads. A step that fails, say on a full disk, does not hold up the others.
 */
export class Upkeep {
  readonly #complain: (message: string) => void;
  readonly #streamSteps: ((stream: Stream) => Promise<unknown>)[];

  constructor(
    private readonly parts: Parts,
    private readonly reserve: Reserve,
  ) {
    const { logger, partitions, heads, groups, idempotentPuts, deliveries } = parts;
    this.#complain = withoutRepeats((message) => logger.error(message));
    this.#streamSteps = [
      (stream) => heads.catchUp(stream),
      (stream) => Promise.all(partitions.of(stream).map((partition) => partition.applyRetention())),
      (stream) => heads.dropIdle(stream),
      (stream) => groups.removeUnused(stream),
      (stream) => idempotentPuts.forgetExpired(stream),
      (stream) => deliveries.settle(stream),
    ];
  }

  async run(): Promise<void> {
    const { events, buckets, catalog, partitions, ledgers } = this.parts;
    events.emit('tick');
    buckets.forgetFull();
    await forEachInSlices(catalog.activeStreams(), (stream) => this.tidy(stream), STREAMS_AT_ONCE);
    await this.#attempt(() => catalog.finishDiscards());
    await this.#attempt(() => catalog.forgetHistory());
    const isOfRemovedStream = (table: string) => !partitions.isOpen(table.slice(table.indexOf('/') + 1));
    await this.#attempt(() => ledgers.groups.forgetTables(isOfRemovedStream));
    await this.#attempt(() => ledgers.extensions.forgetTables(isOfRemovedStream));
    // Deleting every resource would write about twice what making them did.
    await this.reserve.keep(2 * ledgers.catalog.sizeBytes);
  }

  async tidy({ id }: Stream): Promise<void> {
    const { catalog, partitions } = this.parts;
    for (const step of this.#streamSteps) {
      // Looked up for each step, as the stream may be changed or deleted meanwhile.
      const stream = catalog.table('streams').get(id);
      if (stream && partitions.isOpen(stream.uuid)) await this.#attempt(() => step(stream));
    }
  }

  #attempt(step: () => Promise<unknown>): Promise<unknown> {
    return step().catch((error: Error) => {
      // A stream that is deleted meanwhile needs no more upkeep.
      if (!isNotFound(error)) this.#complain(`Upkeep failed, and will be tried again: ${error.message}`);
    });
  }
}
