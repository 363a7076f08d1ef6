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

/** Totals alone, since a stream may have thousands of groups. */
export interface GroupFigures {
  name: string;
  lag: number;
  commits: number;
}

export interface GroupDetail extends GroupFigures {
  members: Consumer[];
  positions: Progress[];
}

export interface StreamFigures {
  partitions: PartitionFigures[];
  groups: GroupFigures[];
  throttles: number;
}

export function figuresOf({ partitions, groups, refusals }: Service, stream: Stream): StreamFigures {
  return {
    partitions: partitions.of(stream).map(partitionFigures),
    groups: groups.namesOn(stream).map((name) => groupFigures(name, groups.progressOf(stream, name))),
    throttles: refusals.throttlesOf(stream),
  };
}

export function groupDetail({ groups, consumers }: Service, stream: Stream, name: string): GroupDetail {
  const positions = groups.progressOf(stream, name);
  return { ...groupFigures(name, positions), members: consumers.of(stream, name), positions };
}

function groupFigures(name: string, positions: Progress[]): GroupFigures {
  return {
    name,
    lag: positions.reduce((total, { lag }) => total + lag, 0),
    commits: positions.filter(({ nextOffset }) => nextOffset !== undefined).length,
  };
}

export function partitionFigures({ log, traffic }: Partition): PartitionFigures {
  return { startOffset: log.startOffset, endOffset: log.endOffset, sizeBytes: log.sizeBytes, ...traffic };
}
