import { api } from '../api.ts';
import type { Exchange } from '../exchange.ts';
import { DescribeGroups } from '../messages/groups.ts';
import { NO_BYTES } from '../wire/types.ts';

/** A group's state and members. As in Kafka, one that does not exist is "Dead", which is not an error. */
export const describeGroups = api(DescribeGroups, {
  intent: () => ({ operation: 'admin' }),
  handle: async ({ groupIds }, exchange) => ({
    groups: await Promise.all(
      [...new Set(groupIds)].map(async (groupId) => ({
        groupId,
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
    ...member.application,
    memberId: member.id,
    clientHost: `/${member.application.clientHost}`,
    metadata: (isStable && member.metadataFor(protocol)) || NO_BYTES,
    assignment: isStable ? member.assignment : NO_BYTES,
  }));
  return { state, protocolType, protocol: isStable ? protocol : '', members };
}
