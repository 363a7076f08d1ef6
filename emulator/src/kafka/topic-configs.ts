import { HOUR_MS, type Limits, RETENTION_HOURS, type Stream } from '../streams/index.ts';
import { KafkaRefusal } from './errors.ts';

export const CONFIG_SOURCE = { topic: 1, default: 5 };

/** Apache Kafka's, so that a misspelt one is caught here as it would be there. */
const TOPIC_CONFIG_NAMES = `
  cleanup.policy compression.gzip.level compression.lz4.level compression.type compression.zstd.level
  delete.retention.ms file.delete.delay.ms flush.messages flush.ms follower.replication.throttled.replicas
  index.interval.bytes leader.replication.throttled.replicas local.retention.bytes local.retention.ms
  max.compaction.lag.ms max.message.bytes message.downconversion.enable message.format.version
  message.timestamp.after.max.ms message.timestamp.before.max.ms message.timestamp.difference.max.ms
  message.timestamp.type min.cleanable.dirty.ratio min.compaction.lag.ms min.insync.replicas preallocate
  remote.log.copy.disable remote.log.delete.on.disable remote.storage.enable retention.bytes retention.ms
  segment.bytes segment.index.bytes segment.jitter.ms segment.ms unclean.leader.election.enable`
  .split(/\s+/)
  .slice(1);

/** Of a topic's configs only retention has an effect. Compaction is refused, because programs rely on it. */
export function retentionInHoursOf(given: { name: string; value: string | null }[]): number | undefined {
  const unknown = given.find(({ name }) => !TOPIC_CONFIG_NAMES.includes(name));
  if (unknown) throw new KafkaRefusal('INVALID_CONFIG', `Kafka has no topic config named "${unknown.name}"`);
  const config = (wanted: string) => given.find(({ name }) => name === wanted)?.value ?? undefined;
  if (config('cleanup.policy')?.includes('compact')) {
    throw new KafkaRefusal('INVALID_CONFIG', 'Compacted topics are not supported');
  }
  const retentionMs = config('retention.ms');
  if (retentionMs === undefined) return undefined;
  const hours = Math.ceil(Number(retentionMs) / HOUR_MS);
  if (hours >= RETENTION_HOURS.min && hours <= RETENTION_HOURS.max) return hours;
  throw new KafkaRefusal(
    'INVALID_CONFIG',
    `retention.ms must be from ${RETENTION_HOURS.min} to ${RETENTION_HOURS.max} hours`,
  );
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
