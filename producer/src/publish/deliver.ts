import type { Change } from '../changes/change.ts';
import type { State } from '../state/state.ts';
import { KafkaError } from './error.ts';
import type { Publisher } from './publisher.ts';

/** About a second of one OCI partition. It bounds the client's queue, and what a crash leaves in doubt. */
const BATCH_CHARACTERS = 900_000;

/** Sends changes a batch at a time, and yields those of each batch that were acknowledged. */
export async function* deliver(changes: Change[], publisher: Publisher, state: State, deadline: AbortSignal) {
  for (const batch of batchesOf(changes)) {
    deadline.throwIfAborted();
    // Journalled first: after a crash or a timeout, any of these may have landed.
    await state.record({ sending: batch });
    const { acknowledged, endsBefore, endsAfter, failure } = await publisher.send(batch, deadline);

    if (await state.setAsideIfAhead(endsBefore)) {
      await state.record({ sending: batch });
      throw new KafkaError('The stream was emptied or replaced, so the whole board will be published again');
    }
    await state.record(
      { acknowledged: acknowledged.map((sent) => [sent.predictionKey, sent.fingerprint]) },
      endsAfter,
    );
    yield acknowledged;
    if (failure) throw failure;
  }
}

function* batchesOf(changes: Change[]): Generator<Change[]> {
  let batch: Change[] = [];
  let characters = 0;
  for (const change of changes) {
    batch.push(change);
    characters += change.value.length;
    if (characters < BATCH_CHARACTERS) continue;
    yield batch;
    batch = [];
    characters = 0;
  }
  if (batch.length > 0) yield batch;
}
