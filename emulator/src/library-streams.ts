import {
  type AttemptView,
  type DeliveryFilter,
  getHead,
  type HeadView,
  listDeliveries,
  listHeads,
} from './control/index.ts';
import {
  isActive,
  parseStreamSpec,
  type Service,
  type SettingsObject,
  type Stream,
} from './streams/index.ts';

export interface StreamInfo {
  id: string;
  name: string;
  poolId: string;
  partitions: number;
}

/** Nothing here counts against a rate limit, or meets a fault. */
export interface LibraryStreams {
  /** Makes `POOL/NAME:PARTITIONS`, and its pool, unless they are there. */
  create(spec: string): Promise<StreamInfo>;
  list(): StreamInfo[];
  /** By `POOL/NAME`, by `NAME` in any pool, or by OCID. */
  find(name: string): StreamInfo | undefined;
  delete(id: string): Promise<void>;
  settings(id: string): SettingsObject;
  updateSettings(id: string, changes: Partial<SettingsObject>): Promise<SettingsObject>;
  head(id: string, key: string | Uint8Array): Promise<HeadView>;
  heads(
    id: string,
    paging?: { limit?: number; page?: string },
  ): Promise<{ heads: HeadView[]; nextPage?: string }>;
  deliveries(id: string, filter?: DeliveryFilter): AttemptView[];
}

export function libraryStreams(service: Service): LibraryStreams {
  const list = () => service.streams.all().filter(isActive).map(infoOf);
  const namesOf = ({ id, name, poolId }: StreamInfo) => [
    id,
    name,
    `${service.pools.get(poolId).name}/${name}`,
  ];
  return {
    create: async (spec) => infoOf(await service.ensureStream(parseStreamSpec(spec))),
    list,
    find: (name) => list().find((stream) => namesOf(stream).includes(name)),
    delete: async (id) => void (await service.streams.delete(id)),
    settings: (id) => service.settings.get(id),
    updateSettings: (id, changes) => service.settings.patch(id, changes),
    head: (id, key) => getHead(service, id, key),
    heads: (id, paging) => listHeads(service, id, paging),
    deliveries: (id, filter) => listDeliveries(service, id, filter),
  };
}

function infoOf({ id, name, poolId, partitions }: Stream): StreamInfo {
  return { id, name, poolId, partitions };
}
