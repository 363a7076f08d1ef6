// A topic's id is its stream's uuid.
import type { Stream } from '../streams/index.ts';
import { KafkaRefusal } from './errors.ts';
import type { Session } from './session.ts';

export function topicIdOf(stream: Stream): string {
  return stream.uuid.replaceAll('-', '');
}

export function topicWithId(session: Session, id: string): Stream | undefined {
  const uuid = id.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return session.broker.service.streams.topicsOf(session.pool()).find((stream) => stream.uuid === uuid);
}

export function unknownTopicId(): KafkaRefusal {
  return new KafkaRefusal('UNKNOWN_TOPIC_ID', 'No stream in the pool has the topic id that was asked for.');
}
