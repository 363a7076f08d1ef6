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
  settings: SettingsObject;
}

export interface PoolOverview {
  id: string;
  name: string;
  isDefault: boolean;
  streams: StreamOverview[];
}

export interface Overview {
  profile: Profile;
  /** What one partition takes on OCI. Only the `oci` profile enforces it. */
  partitionLimitBytesPerSec: number;
  nowMs: number;
  clockOffsetMs: number;
  /** Real time, which moving the clock leaves alone, for working out rates. */
  uptimeMs: number;
  pools: PoolOverview[];
  faults: readonly Fault[];
  refusals: Refusal[];
}

/** The emulator's whole state but for the messages, from memory alone. */
export function overviewOf(service: Service): Overview {
  const pools = service.pools.all().filter(isActive);
  return {
    profile: service.limits.profile,
    partitionLimitBytesPerSec: WRITTEN_BYTES_PER_SECOND,
    nowMs: service.clock.now(),
    clockOffsetMs: service.clock.offsetMs,
    uptimeMs: Math.round(performance.now()),
    pools: pools.map(({ id, name, isDefault }) => ({ id, name, isDefault, streams: streamsIn(service, id) })),
    faults: service.faults.list(),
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
      settings: service.settings.get(stream.id),
      ...figuresOf(service, stream),
    }));
}
