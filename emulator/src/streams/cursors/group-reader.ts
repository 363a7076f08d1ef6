import { randomUUID } from 'node:crypto';
import { checkName, checkRange } from '../catalog/names.ts';
import type { Stream } from '../catalog/resources.ts';
import { StreamingError } from '../errors.ts';
import type { Position } from '../groups/positions.ts';
import { HOUR_MS } from '../limits.ts';
import { payloadBytes } from '../messages/partition.ts';
import { KeyedQueue } from '../queue.ts';
import type { Service } from '../service.ts';
import { type Delivery, type GroupCursor, type Issued, MAX_GET_BYTES } from './cursor.ts';
import { Instances } from './instances.ts';

/** Keeps a cursor small enough for an HTTP header. Further partitions wait for a commit. */
const MAX_UNCOMMITTED_PARTITIONS = 400;

export interface JoinRequest {
  group: string;
  start: Position;
  instance?: string;
  timeoutMs?: number;
  commitOnGet?: boolean;
}

/** Reading as a group. What an instance has read and not yet committed travels in its cursor. */
export class GroupReader {
  /** A group's calls run one at a time, so no partition changes hands between a check and a commit. */
  readonly #queue = new KeyedQueue();
  readonly #instances: Instances;

  constructor(private readonly service: Service) {
    this.#instances = new Instances(service);
  }

  join(stream: Stream, request: JoinRequest): Promise<GroupCursor> {
    const { group, start, instance = randomUUID(), timeoutMs = 30_000, commitOnGet = true } = request;
    checkName('instanceName', instance);
    checkRange('timeoutInMs', timeoutMs, { min: 1, max: 24 * HOUR_MS });
    return this.#inTurn(stream, group, async () => {
      await this.service.groups.use(stream, group, start);
      const epoch = this.service.groups.epochOf(stream, group);
      const cursor: GroupCursor = {
        kind: 'group',
        group,
        instance,
        timeoutMs,
        commitOnGet,
        epoch,
        uncommitted: [],
        turn: 0,
      };
      this.#instances.renew(stream, cursor);
      return cursor;
    });
  }

  /** In Oracle's order: rebalance, commit the batch before, read. What was read from a lost partition is dropped. */
  get(stream: Stream, cursor: GroupCursor, limit: number): Promise<Delivery> {
    return this.#asInstance(stream, cursor, async () => {
      const notTaken = cursor.uncommitted.filter(([partition]) => !this.#lossOf(stream, cursor, partition));
      const epoch = this.service.groups.epochOf(stream, cursor.group);
      const partitions = this.#instances.renew(stream, cursor);
      const uncommitted = notTaken.filter(([partition]) => partitions.includes(partition));
      const current = { ...cursor, epoch, uncommitted };
      return this.#read(
        stream,
        cursor.commitOnGet ? await this.#store(stream, current) : current,
        partitions,
        limit,
      );
    });
  }

  commit(stream: Stream, cursor: Issued<GroupCursor>): Promise<GroupCursor> {
    return this.#asInstance(stream, cursor, () => {
      for (const [partition] of cursor.uncommitted) {
        const reason = this.#lossOf(stream, cursor, partition) ?? this.#timeoutOf(stream, cursor);
        if (!reason) continue;
        const explanation = `${cursor.instance} cannot commit partition ${partition} for ${cursor.group}: ${reason}.`;
        throw new StreamingError('not-reserved', 'Trying to commit unreserved partition', explanation);
      }
      this.#instances.renew(stream, cursor);
      return this.#store(stream, cursor);
    });
  }

  heartbeat(stream: Stream, cursor: GroupCursor): Promise<GroupCursor> {
    return this.#asInstance(stream, cursor, async () => {
      this.#instances.renew(stream, cursor);
      return cursor;
    });
  }

  move(stream: Stream, group: string, position: Position): Promise<void> {
    return this.#inTurn(stream, group, () => this.service.groups.reset(stream, group, position));
  }

  /** Why the instance's reading of the partition no longer counts, if so. */
  #lossOf(stream: Stream, { group, instance, epoch }: GroupCursor, partition: number): string | undefined {
    if (epoch !== this.service.groups.epochOf(stream, group))
      return 'the group was moved after this was read';
    const owner = this.#instances.of(stream, group)?.lastOwner(partition) ?? instance;
    return owner === instance ? undefined : `the partition has passed to ${owner}`;
  }

  #timeoutOf(
    stream: Stream,
    { group, instance, timeoutMs, issuedAtMs }: Issued<GroupCursor>,
  ): string | undefined {
    const nowMs = this.service.clock.now();
    // After a restart, only the cursor knows when the instance was last heard from.
    const isLive =
      this.#instances.of(stream, group)?.isLive(instance, nowMs) ?? nowMs < issuedAtMs + timeoutMs;
    return isLive
      ? undefined
      : `it was silent for more than ${timeoutMs} ms, so send heartbeats or get fewer messages`;
  }

  async #store(stream: Stream, cursor: GroupCursor): Promise<GroupCursor> {
    const { groups } = this.service;
    const commits = cursor.uncommitted
      // An old cursor that is sent again must not move the group back.
      .filter(
        ([partition, nextOffset]) => nextOffset > (groups.resumeOffset(stream, cursor.group, partition) ?? 0),
      )
      .map(([partition, nextOffset]) => ({ partition, nextOffset }));
    if (commits.length > 0) await groups.commit(stream, cursor.group, commits, 'rest');
    return { ...cursor, uncommitted: [] };
  }

  async #read(stream: Stream, cursor: GroupCursor, partitions: number[], limit: number): Promise<Delivery> {
    const { group, turn } = cursor;
    const uncommitted = new Map(cursor.uncommitted);
    const reads: Delivery['reads'] = [];
    const room = { limit, maxBytes: MAX_GET_BYTES };
    const first = turn % partitions.length;
    for (const partition of [...partitions.slice(first), ...partitions.slice(0, first)]) {
      if (room.limit <= 0 || room.maxBytes <= 0) break;
      if (uncommitted.size >= MAX_UNCOMMITTED_PARTITIONS && !uncommitted.has(partition)) continue;
      const resumeOffset = this.service.groups.resumeOffset(stream, group, partition) ?? 0;
      const offset = Math.max(resumeOffset, uncommitted.get(partition) ?? 0);
      const records = await this.service.partitions.get(stream, partition).readRecords(offset, room);
      const last = records.at(-1);
      if (!last) continue;
      reads.push({ partition, records });
      uncommitted.set(partition, last.offset + 1);
      room.limit -= records.length;
      room.maxBytes -= records.reduce((sum, record) => sum + payloadBytes(record), 0);
    }
    await this.#logDeliveries(stream, cursor, reads);
    return { reads, next: { ...cursor, uncommitted: [...uncommitted], turn: turn + 1 } };
  }

  async #logDeliveries(
    stream: Stream,
    { group, instance: member }: GroupCursor,
    reads: Delivery['reads'],
  ): Promise<void> {
    for (const { partition, records } of reads) {
      const range = {
        partition,
        firstOffset: records[0]?.offset ?? 0,
        lastOffset: records.at(-1)?.offset ?? 0,
      };
      await this.service.deliveries.delivered(stream, { group, member, via: 'rest', ...range });
    }
  }

  #asInstance<T>(stream: Stream, { group }: GroupCursor, task: () => Promise<T>): Promise<T> {
    return this.#inTurn(stream, group, async () => {
      this.service.groups.checkExists(stream, group);
      await this.service.groups.use(stream, group);
      return task();
    });
  }

  #inTurn<T>(stream: Stream, group: string, task: () => Promise<T>): Promise<T> {
    return this.#queue.run(`${stream.uuid}/${group}`, task);
  }
}
