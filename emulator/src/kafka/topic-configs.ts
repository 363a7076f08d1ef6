import { HOUR_MS, isHarnessTopic, type Limits, type Stream } from '../streams/index.ts';
import { KafkaRefusal } from './errors.ts';

const SOURCE = { topic: 1, default: 5 };
const TYPE = { boolean: 1, string: 2, int: 3, long: 5, list: 7 };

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
  const setting = (wanted: string) => given.find(({ name }) => name === wanted)?.value ?? undefined;
  if (setting('cleanup.policy')?.includes('compact')) {
    throw new KafkaRefusal('INVALID_CONFIG', 'Compacted topics are not supported');
  }
  const retentionMs = setting('retention.ms');
  return retentionMs === undefined ? undefined : Math.ceil(Number(retentionMs) / HOUR_MS);
}

export function topicConfigs(stream: Stream, limits: Limits): Config[] {
  const { retentionSec } = stream.settings;
  // Kafka Connect will not start on any other. A harness's topics keep every message, so no key is ever lost.
  const [policy, policySource] = isHarnessTopic(stream)
    ? ['compact', SOURCE.topic]
    : ['delete', SOURCE.default];
  return [
    config('retention.ms', 'long', retentionSec * 1000 || -1, 'How long messages are kept.', SOURCE.topic),
    config('cleanup.policy', 'list', policy, 'What becomes of old messages.', policySource),
    config('compression.type', 'string', 'producer', 'Batches are stored as they came.'),
    config('max.message.bytes', 'int', limits.requestBytes, 'The most that one request may hold.'),
    config('message.timestamp.type', 'string', 'CreateTime', "A message keeps its producer's time."),
    config('min.insync.replicas', 'int', 1, 'There is one replica.'),
    config('retention.bytes', 'long', -1, 'Size is no reason to drop messages.'),
  ];
}

export type Config = ReturnType<typeof config>;

/** All are read-only, since no API alters them. */
export function config(
  name: string,
  type: keyof typeof TYPE,
  value: string | number | boolean,
  documentation: string,
  source = SOURCE.default,
) {
  const isDefault = source === SOURCE.default;
  return { name, type: TYPE[type], value: String(value), documentation, source, isDefault, readOnly: true };
}
