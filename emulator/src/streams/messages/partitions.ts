import type { DataFolder } from '../../log/index.ts';
import type { StreamStorage } from '../catalog/catalog.ts';
import type { Stream } from '../catalog/resources.ts';
import { notFound } from '../errors.ts';
import { Partition, type PartitionRules } from './partition.ts';

/** The open partitions of every active stream. */
export class Partitions implements StreamStorage {
  readonly #byStream = new Map<string, Partition[]>();

  constructor(
    private readonly folder: DataFolder,
    private readonly rules: PartitionRules,
  ) {}

  of(stream: Stream): readonly Partition[] {
    const partitions = this.#byStream.get(stream.uuid);
    if (!partitions) throw deleted(stream);
    return partitions;
  }

  get(stream: Stream, index: number): Partition {
    const partition = this.of(stream)[index];
    if (!partition)
      throw notFound(`${stream.name} has no partition ${index}: it has ${stream.partitions}, from 0.`);
    return partition;
  }

  largestBatchBytes(stream: Stream): number {
    return this.of(stream).reduce((most, partition) => Math.max(most, partition.largestBatchBytes), 0);
  }

  isOpen(uuid: string): boolean {
    return this.#byStream.has(uuid);
  }

  async open(stream: Stream): Promise<void> {
    const partitions: Partition[] = [];
    for (const name of logNamesOf(stream)) {
      partitions.push(new Partition(stream, partitions.length, await this.folder.openLog(name), this.rules));
    }
    this.#byStream.set(stream.uuid, partitions);
  }

  async discard(stream: Stream): Promise<void> {
    const partitions = this.#byStream.get(stream.uuid) ?? [];
    this.#byStream.delete(stream.uuid);
    for (const partition of partitions) partition.wake();
    const error = deleted(stream);
    await Promise.all(logNamesOf(stream).map((name) => this.folder.removeLog(name, error)));
  }
}

function deleted(stream: Stream): Error {
  return notFound(`The stream ${stream.name} has been deleted.`);
}

function logNamesOf(stream: Stream): string[] {
  return Array.from({ length: stream.partitions }, (_, index) => `${stream.uuid}-${index}`);
}
