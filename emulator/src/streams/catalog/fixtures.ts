import { StreamingError } from '../errors.ts';
import type { Catalog } from './catalog.ts';
import { DEFAULT_POOL_NAME, type Pools } from './pools.ts';
import { DEFAULT_COMPARTMENT_ID, ocid, type Stream } from './resources.ts';
import type { Streams } from './streams.ts';

export interface StreamSpec {
  pool: string;
  name: string;
  partitions: number;
}

/** Reads `POOL/NAME:PARTITIONS`. Without a pool it means the default one, and without a number, 1. */
export function parseStreamSpec(text: string): StreamSpec {
  const parts = /^(?:(?<pool>[^/]+)\/)?(?<name>[^/:]+)(?::(?<partitions>\d+))?$/.exec(text)?.groups;
  if (!parts?.name)
    throw new StreamingError('invalid', `${JSON.stringify(text)} is not POOL/NAME:PARTITIONS`);
  return {
    pool: parts.pool ?? DEFAULT_POOL_NAME,
    name: parts.name,
    partitions: Number(parts.partitions ?? 1),
  };
}

/**
 * Makes the stream and its pool unless they are there. Their OCIDs follow from their names, so that clients'
 * settings still work after a reset, or on a new data folder.
 */
export async function ensureStream(
  { catalog, pools, streams }: { catalog: Catalog; pools: Pools; streams: Streams },
  { pool: poolName, name, partitions }: StreamSpec,
): Promise<Stream> {
  const unlessTaken = (kind: 'pools' | 'streams', id: string) => (catalog.table(kind).has(id) ? {} : { id });
  const poolDetails = { name: poolName, compartmentId: DEFAULT_COMPARTMENT_ID };
  const pool =
    pools.find(poolName) ??
    (await pools.create(poolDetails, unlessTaken('pools', ocid('streampool', poolName)))).resource;

  const existing = streams.findTopic(pool, name);
  if (existing && existing.partitions !== partitions) {
    throw new StreamingError(
      'invalid',
      `${poolName}/${name} already exists with ${existing.partitions} partitions, not ${partitions}, and that cannot change`,
    );
  }
  const options = unlessTaken('streams', ocid('stream', `${poolName}/${name}`));
  return existing ?? (await streams.create({ name, partitions, poolId: pool.id }, options)).resource;
}
