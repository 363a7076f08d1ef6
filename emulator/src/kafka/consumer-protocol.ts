// What consumers put inside JoinGroup and SyncGroup. Later versions only add fields at the end.
import type { Codec } from './wire/field.ts';
import { MalformedRequestError, Reader } from './wire/reader.ts';
import { array, int16, int32, list, string, struct } from './wire/types.ts';

const CLASSIC = { version: 0, flexible: false };
const subscription = struct({ version: int16, topics: array(string) }).compile(CLASSIC);
const assignment = struct({
  version: int16,
  topics: list({ name: string, partitions: array(int32) }),
}).compile(CLASSIC);

export function subscribedTopics(metadata: Buffer): string[] {
  return topicsIn(subscription, metadata);
}

export function assignedTopics(bytes: Buffer): { name: string; partitions: number[] }[] {
  return topicsIn(assignment, bytes);
}

/** These bytes are the members' own business: if they are in some other form, they name no topics. */
function topicsIn<Topic>(codec: Codec<{ topics: Topic[] }, never>, bytes: Buffer): Topic[] {
  try {
    return codec.read(new Reader(bytes)).topics;
  } catch (error) {
    if (error instanceof MalformedRequestError) return [];
    throw error;
  }
}
