import { Counter, Gauge, Registry } from 'prom-client';
import type { Service } from '../streams/index.ts';
import { overviewOf } from './overview.ts';

export const METRICS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

// Pools in different compartments can share a name, so the OCID keeps their streams apart.
const STREAM = ['pool', 'stream', 'stream_id'];
const PARTITION = [...STREAM, 'partition'];

/** Each scrape has a registry of its own, so what has been deleted leaves no series behind. */
export function renderMetrics(service: Service): Promise<string> {
  const registry = new Registry();
  const metrics = declareMetrics(registry);
  const overview = overviewOf(service);

  for (const pool of overview.pools) {
    for (const stream of pool.streams) {
      const labels = { pool: pool.name, stream: stream.name, stream_id: stream.id };
      metrics.throttles.inc(labels, stream.throttles);
      for (const [partition, figures] of stream.partitions.entries()) {
        for (const [name, value] of Object.entries(figures)) {
          metrics[name as keyof typeof figures].inc({ ...labels, partition }, value);
        }
      }
      for (const { name: group, members, positions } of stream.groups) {
        metrics.members.set({ ...labels, group }, members.length);
        for (const { partition, nextOffset, lag } of positions) {
          metrics.lag.set({ ...labels, partition, group }, lag);
          if (nextOffset !== undefined) metrics.committed.set({ ...labels, partition, group }, nextOffset);
        }
      }
    }
  }
  for (const [kind, total] of service.refusals.totals) metrics.refusals.inc({ kind }, total);
  metrics.partitionLimit.set(overview.partitionLimitBytesPerSec);
  metrics.faults.set(overview.faults.length);
  metrics.clockOffset.set(overview.clockOffsetMs / 1000);
  return registry.metrics();
}

function declareMetrics(registry: Registry) {
  const options = (name: string, help: string, labelNames: string[] = []) => ({
    name: `headway_emulator_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const counter = (...named: Parameters<typeof options>) => new Counter(options(...named));
  const gauge = (...named: Parameters<typeof options>) => new Gauge(options(...named));
  return {
    messagesIn: counter('written_messages_total', 'Messages stored', PARTITION),
    bytesIn: counter('written_bytes_total', 'Bytes of keys, values and headers stored', PARTITION),
    bytesOut: counter('read_bytes_total', 'Bytes handed to readers', PARTITION),
    startOffset: gauge('start_offset', 'The oldest offset that retention has kept', PARTITION),
    endOffset: gauge('end_offset', 'The offset that the next message gets', PARTITION),
    sizeBytes: gauge('stored_bytes', 'Size on disk', PARTITION),
    throttles: counter('throttles_total', 'Requests refused or held back for their rate', STREAM),
    members: gauge('group_members', 'Members of the group, over both protocols', [...STREAM, 'group']),
    committed: gauge('group_committed_offset', 'The first offset not yet consumed', [...PARTITION, 'group']),
    lag: gauge('group_lag', 'Offsets that the group has yet to commit', [...PARTITION, 'group']),
    refusals: counter('refusals_total', 'Requests refused, by the rule that they broke', ['kind']),
    partitionLimit: gauge('partition_limit_bytes_per_second', 'What one partition takes on OCI'),
    faults: gauge('faults', 'Faults in force'),
    clockOffset: gauge('clock_offset_seconds', 'How far the clock has been moved ahead'),
  };
}
