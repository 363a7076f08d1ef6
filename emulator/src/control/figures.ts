// What the console draws and `/metrics` exports. Counters run from the emulator's start.
import type { Consumer, Partition, Service, Stream } from '../streams/index.ts';

export interface PartitionFigures {
  startOffset: number;
  endOffset: number;
  sizeBytes: number;
  messagesIn: number;
  bytesIn: number;
  bytesOut: number;
}

export interface GroupFigures {
  name: string;
  members: Consumer[];
  /** Only where the group has a commit, a start or a member. `nextOffset` is its commit, as Kafka counts. */
  positions: { partition: number; nextOffset?: number; lag: number }[];
}

export interface StreamFigures {
  partitions: PartitionFigures[];
  groups: GroupFigures[];
  throttles: number;
}

export function figuresOf(service: Service, stream: Stream): StreamFigures {
  const partitions = service.partitions.of(stream).map(partitionFigures);
  return {
    partitions,
    groups: service.groups.namesOn(stream).map((name) => groupFigures(service, stream, name, partitions)),
    throttles: service.refusals.throttlesOf(stream),
  };
}

function partitionFigures({
  log: { startOffset, endOffset, sizeBytes },
  traffic,
}: Partition): PartitionFigures {
  return { startOffset, endOffset, sizeBytes, ...traffic };
}

function groupFigures(
  { groups, consumers }: Service,
  stream: Stream,
  name: string,
  partitions: PartitionFigures[],
): GroupFigures {
  const members = consumers.of(stream, name);
  const owned = new Set(members.flatMap((member) => member.partitions));
  const positions = partitions.flatMap(({ startOffset, endOffset }, partition) => {
    const resumeOffset = groups.resumeOffset(stream, name, partition);
    if (resumeOffset === undefined && !owned.has(partition)) return [];
    // What retention has dropped can no longer be read, so it is no lag.
    const lag = Math.max(0, endOffset - Math.max(resumeOffset ?? 0, startOffset));
    return [{ partition, nextOffset: groups.committed(stream, name, partition)?.nextOffset, lag }];
  });
  return { name, members, positions };
}
