// A stream in the terms of a Kafka topic.
import type { Limits, Stream } from '../streams/index.ts';
import { KafkaRefusal } from './errors.ts';
import type { Session } from './session.ts';

export const CONFIG_SOURCE = { topic: 1, default: 5 };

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

export function topicConfigs(stream: Stream, limits: Limits) {
  const { retentionSec } = stream.settings;
  return [
    ...configs(CONFIG_SOURCE.topic, { 'retention.ms': retentionSec === 0 ? -1 : retentionSec * 1000 }),
    ...configs(CONFIG_SOURCE.default, {
      'cleanup.policy': 'delete',
      'compression.type': 'producer',
      'max.message.bytes': limits.requestBytes,
      'message.timestamp.type': 'CreateTime',
      'min.insync.replicas': 1,
      'retention.bytes': -1,
    }),
  ];
}

/** All are read-only, since no API alters them. */
export function configs(source: number, values: Record<string, string | number | boolean>) {
  const isDefault = source === CONFIG_SOURCE.default;
  return Object.entries(values).map(([name, value]) => ({
    name,
    value: String(value),
    readOnly: true,
    source,
    isDefault,
  }));
}
