import { api } from '../api.ts';
import { operationsOn } from '../authorized-operations.ts';
import type { Exchange } from '../exchange.ts';
import { message } from '../wire/message.ts';
import { authorizedOperations, errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { array, boolean, bytes, list, NO_BYTES, nullableString, string } from '../wire/types.ts';

// v1 adds the throttle time, v2 is answered before a throttle, v3 adds authorized operations, v4 static
// members, and v5 only changes the encoding.
export const DescribeGroups = message({
  name: 'DescribeGroups',
  key: 15,
  versions: [0, 5],
  flexibleSince: 5,
  request: { groupIds: array(string), includeAuthorizedOperations: boolean.since(3) },
  response: {
    throttleTimeMs: throttleTimeMs.since(1),
    groups: list({
      errorCode,
      groupId: string,
      state: string.or(''),
      protocolType: string.or(''),
      protocol: string.or(''),
      members: list({
        memberId: string,
        instanceId: nullableString.since(4),
        clientId: string,
        clientHost: string,
        metadata: bytes,
        assignment: bytes,
      }).or([]),
      authorizedOperations: authorizedOperations.since(3),
    }),
  },
});

/** A group's state and members. As in Kafka, one that does not exist is "Dead", which is not an error. */
export const describeGroups = api(DescribeGroups, {
  intent: () => ({ operation: 'admin' }),
  handle: async ({ groupIds, includeAuthorizedOperations }, exchange) => ({
    groups: await Promise.all(
      [...new Set(groupIds)].map(async (groupId) => ({
        groupId,
        authorizedOperations: operationsOn('group', includeAuthorizedOperations),
        ...(await exchange.attempt(() => describe(groupId, exchange))),
      })),
    ),
  }),
});

function describe(groupId: string, exchange: Exchange) {
  const { state, protocolType, protocol, roster } = exchange.group(groupId);
  if (state === 'Empty' && exchange.streamsReadBy(groupId).length === 0) return { state: 'Dead' };
  const isStable = state === 'Stable';
  const members = roster.members.map((member) => ({
    ...member.joinRequest,
    memberId: member.id,
    clientHost: `/${member.joinRequest.clientHost}`,
    metadata: (isStable && member.metadataFor(protocol)) || NO_BYTES,
    assignment: isStable ? member.assignment.bytes : NO_BYTES,
  }));
  return { state, protocolType, protocol: isStable ? protocol : '', members };
}
