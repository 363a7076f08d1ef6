import type { GroupReader, Membership, Reader, ReaderContext } from './reader.ts';
import type { Place, Via } from './stream-message.ts';

// Only the client that the protocol needs is loaded: each takes a noticeable time.

export async function joinGroup(
  via: Via,
  membership: Membership,
  context: ReaderContext,
): Promise<GroupReader> {
  return via === 'kafka'
    ? (await import('./kafka/group-reader.ts')).KafkaGroupReader.join(membership, context)
    : (await import('./rest/group-reader.ts')).RestGroupReader.join(membership, context);
}

export async function readWithoutGroup(via: Via, from: Place, context: ReaderContext): Promise<Reader> {
  return via === 'kafka'
    ? (await import('./kafka/topic-reader.ts')).TopicReader.openAt(from, context)
    : (await import('./rest/stream-reader.ts')).RestStreamReader.openAt(from, context);
}
