// A consumer's life in its group.
import { message } from '../wire/message.ts';
import { array, bytes, int8, int32, list, NO_BYTES, nullableString, string } from '../wire/types.ts';
import { errorCode, errorMessage, throttleTimeMs } from './shared-fields.ts';

export const FindCoordinator = message({
  name: 'FindCoordinator',
  key: 10,
  versions: [0, 4],
  flexibleSince: 3,
  request: { key: string.until(3), keyType: int8.since(1), keys: array(string).since(4) },
  response: {
    throttleTimeMs: throttleTimeMs.since(1),
    errorCode: errorCode.until(3),
    errorMessage: errorMessage.since(1).until(3),
    nodeId: int32.until(3),
    host: string.until(3),
    port: int32.until(3),
    coordinators: list({
      key: string,
      nodeId: int32,
      host: string,
      port: int32,
      errorCode,
      errorMessage,
    }).since(4),
  },
});

export const JoinGroup = message({
  name: 'JoinGroup',
  key: 11,
  versions: [0, 7],
  flexibleSince: 6,
  request: {
    groupId: string,
    sessionTimeoutMs: int32,
    rebalanceTimeoutMs: int32.since(1).or(-1),
    memberId: string,
    instanceId: nullableString.since(5),
    protocolType: string,
    protocols: list({ name: string, metadata: bytes }),
  },
  response: {
    throttleTimeMs: throttleTimeMs.since(2),
    errorCode,
    generation: int32.or(-1),
    protocolType: nullableString.since(7).or(null),
    protocol: string.or(''),
    leaderId: string.or(''),
    memberId: string,
    members: list({ memberId: string, instanceId: nullableString.since(5), metadata: bytes }).or([]),
  },
});

const claim = { groupId: string, generation: int32, memberId: string, instanceId: nullableString.since(3) };

export const SyncGroup = message({
  name: 'SyncGroup',
  key: 14,
  versions: [0, 4],
  flexibleSince: 4,
  request: { ...claim, assignments: list({ memberId: string, assignment: bytes }) },
  response: { throttleTimeMs: throttleTimeMs.since(1), errorCode, assignment: bytes.or(NO_BYTES) },
});

export const Heartbeat = message({
  name: 'Heartbeat',
  key: 12,
  versions: [0, 4],
  flexibleSince: 4,
  request: claim,
  response: { throttleTimeMs: throttleTimeMs.since(1), errorCode },
});

export const LeaveGroup = message({
  name: 'LeaveGroup',
  key: 13,
  versions: [0, 4],
  flexibleSince: 4,
  request: {
    groupId: string,
    memberId: string.until(2),
    members: list({ memberId: string, instanceId: nullableString }).since(3),
  },
  response: {
    throttleTimeMs: throttleTimeMs.since(1),
    errorCode,
    members: list({ memberId: string, instanceId: nullableString, errorCode }).since(3).or([]),
  },
});
