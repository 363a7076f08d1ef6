import { api } from '../api.ts';
import { memberIntent } from '../consumers.ts';
import { LeaveGroup } from '../messages/membership.ts';

/** Starts a rebalance without waiting for a session to run out. From version 3, for several members at once. */
export const leaveGroup = api(LeaveGroup, {
  intent: (request, session) => memberIntent('group')({ ...request, ...request.members[0] }, session),
  async handle({ groupId, memberId, members }, exchange) {
    const leave = async (identity: (typeof members)[number]) => ({
      ...identity,
      ...(await exchange.attempt(() => void exchange.group(groupId).leave(identity))),
    });
    if (exchange.header.version < 3) return leave({ memberId, instanceId: null });
    return { members: await Promise.all(members.map(leave)) };
  },
});
