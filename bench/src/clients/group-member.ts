import { Fetch, Heartbeat, JoinGroup, OffsetCommit, SyncGroup } from '@headway/emulator/kafka-wire';
import { TOPIC } from '../programs/emulator.ts';
import type { KafkaSocket } from './kafka-socket.ts';

const REBALANCE_IN_PROGRESS = 27;
const ILLEGAL_GENERATION = 22;
const MAX_JOINS = 1000;
const TIMEOUT_MS = 60_000;
const PARTITION_FETCH_BYTES = 16_000;

interface Outcome {
  errorCode: number;
}
interface Joined extends Outcome {
  generation: number;
  memberId: string;
  members: { memberId: string }[];
}
interface ByPartition<Entry> {
  topics: { partitions: Entry[] }[];
}
interface Fetched extends Outcome {
  index: number;
  highWatermark: number;
  records: Buffer;
}

/** A consumer that does all of a member's requests, but only counts the messages it fetches. */
export class GroupMember {
  #claim = { generation: -1, memberId: '' };
  #positions: { index: number; offset: number }[] = [];

  constructor(
    private readonly socket: KafkaSocket,
    private readonly groupId: string,
  ) {}

  /** Joins again and again until the whole group is there, when its leader shares out the partitions. */
  async join(groupSize: number, partitionCount: number): Promise<void> {
    for (let joins = 0; joins < MAX_JOINS; joins++) {
      const { errorCode, generation, memberId, members } = await this.#ask<Joined>(JoinGroup, 3, {
        sessionTimeoutMs: TIMEOUT_MS,
        rebalanceTimeoutMs: TIMEOUT_MS,
        protocolType: 'bench',
        protocols: [{ name: 'in-turn', metadata: Buffer.alloc(0) }],
      });
      requireSuccess('JoinGroup', { errorCode });
      this.#claim = { generation, memberId };
      const places = members.map(({ memberId }, place) => ({ memberId, assignment: Buffer.of(place) }));
      const synced = await this.#ask<Outcome & { assignment: Buffer }>(SyncGroup, 2, {
        assignments: members.length === groupSize ? places : [],
      });
      if (![REBALANCE_IN_PROGRESS, ILLEGAL_GENERATION].includes(synced.errorCode))
        requireSuccess('SyncGroup', synced);
      const [place] = synced.assignment;
      if (place === undefined) continue;
      this.#positions = Array.from({ length: partitionCount }, (_, index) => ({ index, offset: 0 })).filter(
        ({ index }) => index % groupSize === place,
      );
      return;
    }
    throw new Error(`The group ${this.groupId} never settled.`);
  }

  /** One fetch, commit and heartbeat. At a partition's end it starts again. Gives the messages read. */
  async read(): Promise<number> {
    const wanted = this.#positions.map((position) => ({ ...position, maxBytes: PARTITION_FETCH_BYTES }));
    const fetched = await this.#askPartitions<Fetched>(Fetch, 4, wanted, {
      replicaId: -1,
      maxWaitMs: 500,
      minBytes: 1,
      maxBytes: 50 << 20,
      isolationLevel: 0,
    });
    const batches = fetched.map(({ index, highWatermark, records }) => ({
      index,
      highWatermark,
      ...extentOf(records),
    }));
    this.#positions = batches.map(({ index, highWatermark, endOffset }) => ({
      index,
      offset: endOffset % highWatermark,
    }));
    const commits = this.#positions.map((position) => ({ ...position, metadata: null }));
    await this.#askPartitions(OffsetCommit, 5, commits, {});
    requireSuccess('Heartbeat', await this.#ask(Heartbeat, 2, {}));
    return batches.reduce((sum, { count }) => sum + count, 0);
  }

  #ask<Reply>(...[message, version, request]: Parameters<KafkaSocket['ask']>): Promise<Reply> {
    return this.socket.ask(message, version, { groupId: this.groupId, ...this.#claim, ...request });
  }

  async #askPartitions<Entry extends Outcome>(
    message: typeof Fetch | typeof OffsetCommit,
    version: number,
    partitions: object[],
    request: object,
  ): Promise<Entry[]> {
    const topics = [{ name: TOPIC, partitions }];
    const reply = await this.#ask<ByPartition<Entry>>(message, version, { ...request, topics });
    const entries = reply.topics.flatMap((topic) => topic.partitions);
    for (const entry of entries) requireSuccess(message.name, entry);
    return entries;
  }
}

/** Reads the headers of the whole record batches: base offset at 0, length at 8, record count at 57. */
function extentOf(records: Buffer): { count: number; endOffset: number } {
  const extent = { count: 0, endOffset: 0 };
  for (let at = 0; at + 12 <= records.length; ) {
    const next = at + 12 + records.readInt32BE(at + 8);
    if (next > records.length) break;
    const count = records.readInt32BE(at + 57);
    extent.count += count;
    extent.endOffset = Number(records.readBigInt64BE(at)) + count;
    at = next;
  }
  return extent;
}

function requireSuccess(request: string, { errorCode }: Outcome): void {
  if (errorCode !== 0) throw new Error(`${request} was answered with error ${errorCode}.`);
}
