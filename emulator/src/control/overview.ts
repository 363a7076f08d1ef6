import {
  type Fault,
  isActive,
  type Profile,
  type Refusal,
  type Service,
  type SettingsObject,
  WRITTEN_BYTES_PER_SECOND,
} from '../streams/index.ts';
import { figuresOf, type StreamFigures } from './figures.ts';

export interface StreamOverview extends StreamFigures {
  id: string;
  /** Unlike `id`, it is new after a reset. */
  uuid: string;
  name: string;
  /** A fault keeps it from clients for now. */
  isCreating: boolean;
  settings: SettingsObject;
}

export interface PoolOverview {
  id: string;
  name: string;
  isDefault: boolean;
  obstacleToDeleting?: string;
  streams: StreamOverview[];
}

export interface Overview {
  profile: Profile;
  isRateLimited: boolean;
  /** What one partition takes on OCI. */
  partitionLimitBytesPerSec: number;
  nowMs: number;
  clockOffsetMs: number;
  /** Real time, which moving the clock leaves alone, for working out rates. */
  uptimeMs: number;
  pools: PoolOverview[];
  faults: readonly Fault[];
  /** Of each kind, the latest to have run out. */
  spentFaults: Fault[];
  refusals: Refusal[];
}

/** The emulator's whole state but for the messages, from memory alone. */
export function overviewOf(service: Service): Overview {
  const pools = service.pools.all().filter(isActive);
  return {
    profile: service.limits.profile,
    isRateLimited: service.limits.isRateLimited,
    partitionLimitBytesPerSec: WRITTEN_BYTES_PER_SECOND,
    nowMs: service.clock.now(),
    clockOffsetMs: service.clock.offsetMs,
    uptimeMs: Math.round(performance.now()),
    pools: pools.map((pool) => ({
      id: pool.id,
      name: pool.name,
      isDefault: pool.isDefault,
      obstacleToDeleting: service.pools.obstacleToDeleting(pool),
      streams: streamsIn(service, pool.id),
    })),
    faults: service.faults.list(),
    spentFaults: service.faults.spent(),
    refusals: service.refusals.recent(),
  };
}

function streamsIn(service: Service, poolId: string): StreamOverview[] {
  return [...service.catalog.streamsIn(poolId).values()]
    .sort((a, b) => a.name.localeCompare(b.name))
    .map((stream) => ({
      id: stream.id,
      uuid: stream.uuid,
      name: stream.name,
      isCreating: service.creations.isPending(stream),
      settings: service.settings.get(stream.id),
      ...figuresOf(service, stream),
    }));
}
