// What the console draws and `/metrics` exports. Counters run from the emulator's start.

import type { Progress } from '../streams/groups/groups.ts';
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
  positions: Progress[];
}

export interface StreamFigures {
  partitions: PartitionFigures[];
  groups: GroupFigures[];
  throttles: number;
}

export function figuresOf(
  { partitions, groups, consumers, refusals }: Service,
  stream: Stream,
): StreamFigures {
  return {
    partitions: partitions.of(stream).map(partitionFigures),
    groups: groups.namesOn(stream).map((name) => ({
      name,
      members: consumers.of(stream, name),
      positions: groups.progressOf(stream, name),
    })),
    throttles: refusals.throttlesOf(stream),
  };
}

export function partitionFigures({ log, traffic }: Partition): PartitionFigures {
  return { startOffset: log.startOffset, endOffset: log.endOffset, sizeBytes: log.sizeBytes, ...traffic };
}
