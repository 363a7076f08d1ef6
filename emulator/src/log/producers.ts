import type { Entry } from './segments/envelope.ts';

/** Kafka lets an idempotent producer have five requests in flight, and any of them may be sent again. */
const BATCHES_PER_PRODUCER = 5;
const MAX_PRODUCERS = 1000;

export interface RecentBatch {
  producerEpoch: number;
  baseSequence: number;
  recordCount: number;
  baseOffset: number;
}

/** Each idempotent producer's last batches, oldest first. The producer that wrote last comes last. */
export type Producers = Map<number, RecentBatch[]>;

export function rememberProducer(producers: Producers, { producer, baseOffset }: Entry): void {
  const { producerId, producerEpoch, baseSequence, recordCount } = producer;
  if (producerId < 0) return;
  const batches = (producers.get(producerId) ?? []).filter((batch) => batch.producerEpoch === producerEpoch);
  batches.push({ producerEpoch, baseSequence, recordCount, baseOffset });
  producers.delete(producerId);
  producers.set(producerId, batches.slice(-BATCHES_PER_PRODUCER));
  const [quietest] = producers.keys();
  if (producers.size > MAX_PRODUCERS && quietest !== undefined) producers.delete(quietest);
}
