import type { GroupReader, Membership, ReaderContext } from './reader.ts';
import type { Via } from './stream-message.ts';

/** Loads only the client that the protocol needs: each takes a noticeable time. */
export async function joinGroup(
  via: Via,
  membership: Membership,
  context: ReaderContext,
): Promise<GroupReader> {
  return via === 'kafka'
    ? (await import('./kafka/group-reader.ts')).KafkaGroupReader.join(membership, context)
    : (await import('./rest/group-reader.ts')).RestGroupReader.join(membership, context);
}
