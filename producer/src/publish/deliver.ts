import type { Message } from '@headway/common';
import type { Change } from '../changes/compare.ts';
import type { State } from '../state/state.ts';
import { KafkaError } from './error.ts';
import type { Outgoing, Publisher } from './publisher.ts';

/** About a second of one OCI partition. It bounds the client's queue, and what a crash leaves in doubt. */
const BATCH_BYTES = 900_000;

export type Parcel = Change & Outgoing;

/** Sends changes a batch at a time, and yields those of each batch that were acknowledged. */
export async function* deliver(changes: Change[], publisher: Publisher, state: State, deadline: AbortSignal) {
  for (const batch of batchesOf(changes)) {
    // Journalled first: after a crash or a timeout, any of these may have landed.
    const sending = batch.map(recordToKeep);
    await state.record({ sending });
    const receipt = await publisher.send(batch, deadline);

    if (await state.setAsideIfAhead(receipt.endsBefore)) {
      await state.record({ sending });
      throw new KafkaError('The stream was emptied or replaced, so the whole board will be published again');
    }
    const landed = batch.filter((_, position) => receipt.acknowledged.has(position));
    await state.record(
      { acknowledged: landed.map((sent) => [sent.predictionKey, sent.fingerprint]) },
      receipt.endsAfter,
    );
    yield landed;
    if (receipt.failure) throw receipt.failure;
  }
}

function* batchesOf(changes: Change[]): Generator<Parcel[]> {
  let batch: Parcel[] = [];
  let sizeBytes = 0;
  for (const { predictionKey, fingerprint, record } of changes) {
    const value = Buffer.from(JSON.stringify({ ...record, predictionKey }));
    // Never a null key, which would scatter a prediction's versions over the partitions.
    batch.push({ predictionKey, fingerprint, record, key: String(record.id ?? ''), value });
    sizeBytes += value.length;
    if (sizeBytes < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    sizeBytes = 0;
  }
  if (batch.length > 0) yield batch;
}

/** `$type` and `timing` are half of a record, and its removal can do without them. */
function recordToKeep({ predictionKey, record: { $type, timing, ...fields } }: Change): Message {
  return { ...fields, predictionKey };
}
