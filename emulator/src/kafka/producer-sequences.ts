import type { Batch, RecentBatch } from '../log/index.ts';
import type { Partition } from '../streams/index.ts';
import { KeyedQueue } from '../streams/keyed-queue.ts';
import { KafkaRefusal } from './errors.ts';

const SEQUENCE_MODULUS = 2 ** 31;

/** Stores each batch of an idempotent producer once and in order, however often it is sent. */
export class ProducerSequences {
  /** A batch waits for the one before it: if that one's write fails, this one must not leave a gap. */
  readonly #queue = new KeyedQueue();

  /** Resolves with the batch's offset, whether `store` gave it now or an earlier one did. */
  storeOnce(partition: Partition, batch: Batch, store: () => Promise<number>): Promise<number> {
    return this.#queue.run(`${partition.stream.uuid}/${partition.index}/${batch.producerId}`, async () => {
      const recent = partition.log.recentBatchesOf(batch.producerId);
      const original = recent.find((stored) => isSame(stored, batch));
      if (original) return original.baseOffset;
      requireNext(recent.at(-1), batch);
      return store();
    });
  }
}

function isSame(stored: RecentBatch, { producerEpoch, baseSequence, recordCount }: Batch): boolean {
  return (
    stored.producerEpoch === producerEpoch &&
    stored.baseSequence === baseSequence &&
    stored.recordCount === recordCount
  );
}

function requireNext(
  last: RecentBatch | undefined,
  { producerId, producerEpoch, baseSequence }: Batch,
): void {
  // As in Kafka, a producer that the log has forgotten may go on from any sequence.
  if (!last) return;
  if (producerEpoch < last.producerEpoch) {
    throw new KafkaRefusal(
      'INVALID_PRODUCER_EPOCH',
      `Producer ${producerId} wrote in epoch ${producerEpoch}, after epoch ${last.producerEpoch}.`,
    );
  }
  const expected =
    producerEpoch > last.producerEpoch ? 0 : (last.baseSequence + last.recordCount) % SEQUENCE_MODULUS;
  if (baseSequence !== expected) {
    throw new KafkaRefusal(
      'OUT_OF_ORDER_SEQUENCE_NUMBER',
      `Producer ${producerId} sent sequence ${baseSequence}, and ${expected} was next.`,
    );
  }
}
