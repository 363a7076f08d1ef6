import { api } from '../api.ts';
import { memberIntent } from '../member-intent.ts';
import { message } from '../wire/message.ts';
import { errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { list, nullableString, string } from '../wire/types.ts';

// v1 adds the throttle time, v2 is answered before a throttle, v3 takes many members, static ones too, and v4
// only changes the encoding.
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
