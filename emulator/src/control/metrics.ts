// Prometheus's text format, written as it is sent: a registry would hold a million series at once.
import { setImmediate } from 'node:timers/promises';
import { isActive, type Service, type Stream, WRITTEN_BYTES_PER_SECOND } from '../streams/index.ts';
import { type PartitionFigures, partitionFigures } from './figures.ts';

export const METRICS_CONTENT_TYPE = 'text/plain; version=0.0.4; charset=utf-8';
const PIECE_LENGTH = 64 * 1024;

type Sample = [labels: string, value: number | undefined];
type Metric = [name: string, help: string, samples: Iterable<Sample>];

/** Clients are served between the pieces. */
export async function* metricsText(service: Service): AsyncGenerator<string> {
  let piece = '';
  for (const [shortName, help, samples] of metricsOf(service)) {
    const name = `headway_emulator_${shortName}`;
    piece += `# HELP ${name} ${help}\n# TYPE ${name} ${name.endsWith('_total') ? 'counter' : 'gauge'}\n`;
    for (const [labels, value] of samples) {
      if (value !== undefined) piece += `${name}${labels && `{${labels}}`} ${value}\n`;
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = '';
      await setImmediate();
    }
  }
  yield piece;
}

function metricsOf(service: Service): Metric[] {
  const { consumers, refusals, faults, clock } = service;
  const ofPartitions = (figure: keyof PartitionFigures) =>
    perStream(service, (stream, labels) =>
      service.partitions
        .of(stream)
        .map((partition) => [
          `${labels},partition="${partition.index}"`,
          partitionFigures(partition)[figure],
        ]),
    );
  const ofProgress = (figure: 'nextOffset' | 'lag') =>
    perGroup(service, (stream, group, labels, groupLabel) =>
      service.groups
        .progressOf(stream, group)
        .map((progress) => [`${labels},partition="${progress.partition}",${groupLabel}`, progress[figure]]),
    );
  const throttles = perStream(service, (stream, labels) => [[labels, refusals.throttlesOf(stream)]]);
  const members = perGroup(service, (stream, group, labels, groupLabel) => [
    [`${labels},${groupLabel}`, consumers.of(stream, group).length],
  ]);
  const refused = [...refusals.totals].map(([kind, total]): Sample => [label('kind', kind), total]);
  return [
    ['written_messages_total', 'Messages stored', ofPartitions('messagesIn')],
    ['written_bytes_total', 'Bytes of keys, values and headers stored', ofPartitions('bytesIn')],
    ['read_bytes_total', 'Bytes handed to readers', ofPartitions('bytesOut')],
    ['start_offset', 'The oldest offset that retention has kept', ofPartitions('startOffset')],
    ['end_offset', 'The offset that the next message gets', ofPartitions('endOffset')],
    ['stored_bytes', 'Size on disk', ofPartitions('sizeBytes')],
    ['throttles_total', 'Requests refused or held back for their rate', throttles],
    ['group_members', 'Members of the group, over both protocols', members],
    ['group_committed_offset', 'The first offset not yet consumed', ofProgress('nextOffset')],
    ['group_lag', 'Offsets that the group has yet to commit', ofProgress('lag')],
    ['refusals_total', 'Requests refused, by the rule that they broke', refused],
    ['partition_limit_bytes_per_second', 'What one partition takes on OCI', [['', WRITTEN_BYTES_PER_SECOND]]],
    ['faults', 'Faults in force', [['', faults.list().length]]],
    ['clock_offset_seconds', 'How far the clock has been moved ahead', [['', clock.offsetMs / 1000]]],
  ];
}

function* perStream(
  { pools, catalog, partitions }: Service,
  samplesOf: (stream: Stream, labels: string) => Iterable<Sample>,
): Iterable<Sample> {
  for (const pool of pools.all().filter(isActive)) {
    for (const stream of [...catalog.streamsIn(pool.id).values()]) {
      // Pools in different compartments can share a name, so the OCID keeps their streams apart.
      const labels = [label('pool', pool.name), label('stream', stream.name), label('stream_id', stream.id)];
      // A stream can be deleted between two pieces.
      if (partitions.isOpen(stream.uuid)) yield* samplesOf(stream, labels.join());
    }
  }
}

function perGroup(
  service: Service,
  samplesOf: (stream: Stream, group: string, labels: string, groupLabel: string) => Sample[],
): Iterable<Sample> {
  const { groups, partitions } = service;
  return perStream(service, function* (stream, labels) {
    for (const group of groups.namesOn(stream)) {
      if (!partitions.isOpen(stream.uuid) || !groups.has(stream, group)) continue;
      yield* samplesOf(stream, group, labels, label('group', group));
    }
  });
}

/** No name holds a control character, so there is no line break to escape. */
function label(name: string, value: string): string {
  return `${name}="${value.replace(/["\\]/g, '\\$&')}"`;
}
