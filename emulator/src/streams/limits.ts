export type Profile = 'oci' | 'open';

export interface Limits {
  profile: Profile;
  /** Decoded keys and values, in one message and in one request. */
  requestBytes: number;
  keyBytes: number;
  groupsPerStream: number;
  partitionsInAll: number;
  isRateLimited: boolean;
}

export const MIB = 1024 * 1024;
export const HOUR_MS = 3_600_000;
export const RETENTION_HOURS = { min: 24, max: 168 };
export const WRITTEN_BYTES_PER_SECOND = 1_000_000;
export const CALLS_PER_SECOND = 5;

/** `oci` has OCI's published limits. Those of `open` only keep the emulator's memory bounded. */
export const LIMITS: Record<Profile, Limits> = {
  oci: {
    profile: 'oci',
    requestBytes: MIB,
    keyBytes: 256,
    groupsPerStream: 50,
    partitionsInAll: 50,
    isRateLimited: true,
  },
  open: {
    profile: 'open',
    requestBytes: 16 * MIB,
    keyBytes: 16 * MIB,
    groupsPerStream: 10_000,
    partitionsInAll: 50_000,
    isRateLimited: false,
  },
};
