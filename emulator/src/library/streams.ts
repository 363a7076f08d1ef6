import {
  type AttemptView,
  type DeliveryFilter,
  getHead,
  type HeadView,
  listDeliveries,
  listHeads,
} from '../control/index.ts';
import {
  isActive,
  parseStreamSpec,
  type Service,
  type SettingsObject,
  type Stream,
  StreamingError,
} from '../streams/index.ts';
import {
  type NewMessage,
  putMessages,
  type ReadOptions,
  readMessages,
  type StoredMessage,
} from './messages.ts';
import { streamsCalled, theStreamCalled } from './stream-names.ts';

export interface StreamInfo {
  id: string;
  name: string;
  poolId: string;
  partitions: number;
}

export interface GroupInfo {
  name: string;
  /** Over all partitions. */
  lag: number;
  /** `committed` is the next offset to read, as Kafka counts, or null if nothing has been committed. */
  partitions: { partition: number; committed: number | null; endOffset: number; lag: number }[];
}

/** A `stream` is `POOL/NAME`, `NAME` or an OCID. Nothing here counts against a rate limit, or meets a fault. */
export interface LibraryStreams {
  /** Makes `POOL/NAME:PARTITIONS`, and its pool, unless they are there. */
  create(spec: string): Promise<StreamInfo>;
  list(): StreamInfo[];
  /** The oldest, if several pools have one of that name. */
  find(stream: string): StreamInfo | undefined;
  /** Picks partitions as PutMessages does, and tells where each message went. */
  put(stream: string, messages: readonly NewMessage[]): Promise<{ partition: number; offset: number }[]>;
  /** What the stream holds now, by partition and then by offset. */
  read(stream: string, options: ReadOptions & { encoding: 'buffer' }): Promise<StoredMessage<Buffer>[]>;
  read(stream: string, options?: ReadOptions): Promise<StoredMessage[]>;
  groups(stream: string): GroupInfo[];
  delete(stream: string): Promise<void>;
  settings(stream: string): SettingsObject;
  updateSettings(stream: string, changes: Partial<SettingsObject>): Promise<SettingsObject>;
  head(stream: string, key: string | Uint8Array): Promise<HeadView>;
  heads(
    stream: string,
    paging?: { limit?: number; page?: string },
  ): Promise<{ heads: HeadView[]; nextPage?: string }>;
  deliveries(stream: string, filter?: DeliveryFilter): AttemptView[];
}

export function libraryStreams(service: Service): LibraryStreams {
  const the = (name: string) => theStreamCalled(service, name);
  const read = async (name: string, options?: ReadOptions) =>
    readMessages(service, the(name), options).catch(explain);
  return {
    create: async (spec) => infoOf(await service.ensureStream(parseStreamSpec(spec))),
    list: () => service.streams.all().filter(isActive).map(infoOf),
    find: (name) => streamsCalled(service, name).map(infoOf)[0],
    put: async (name, messages) => putMessages(service, the(name), messages).catch(explain),
    read: read as LibraryStreams['read'],
    groups: (name) => groupsOn(service, the(name)),
    delete: async (name) => void (await service.streams.delete(the(name).id)),
    settings: (name) => service.settings.get(the(name).id),
    updateSettings: async (name, changes) => service.settings.patch(the(name).id, changes),
    head: async (name, key) => getHead(service, the(name).id, key),
    heads: async (name, paging) => listHeads(service, the(name).id, paging),
    deliveries: (name, filter) => listDeliveries(service, the(name).id, filter),
  };
}

/** A client gets OCI's terse message, but a test is better served by the reason. */
function explain(error: unknown): never {
  throw error instanceof StreamingError ? new StreamingError(error.kind, error.explanation) : error;
}

function groupsOn({ groups }: Service, stream: Stream): GroupInfo[] {
  return groups.namesOn(stream).map((name) => {
    const partitions = groups.progressOf(stream, name).map(({ partition, nextOffset, endOffset, lag }) => ({
      partition,
      committed: nextOffset ?? null,
      endOffset,
      lag,
    }));
    return { name, lag: partitions.reduce((sum, { lag }) => sum + lag, 0), partitions };
  });
}

function infoOf({ id, name, poolId, partitions }: Stream): StreamInfo {
  return { id, name, poolId, partitions };
}
