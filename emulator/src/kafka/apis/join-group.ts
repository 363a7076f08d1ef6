import { api } from '../api.ts';
import { subscriptionOf } from '../consumers.ts';
import { COORDINATOR_ERRORS, ErrorCode } from '../errors.ts';
import { JoinGroup } from '../messages/membership.ts';

const FIRST_VERSION_WITH_INVITATIONS = 4;

/** Enters a group's next generation. The reply waits until every member has joined. */
export const joinGroup = api(JoinGroup, {
  errors: COORDINATOR_ERRORS,
  intent: (request) => ({
    operation: 'group',
    group: request.groupId,
    topics: subscriptionOf(request).map((name) => ({ name })),
  }),
  async handle(request, exchange) {
    const { session, header } = exchange;
    const { groupId, memberId, instanceId, sessionTimeoutMs, protocolType } = request;
    const application = {
      ...request,
      rebalanceTimeoutMs: request.rebalanceTimeoutMs < 0 ? sessionTimeoutMs : request.rebalanceTimeoutMs,
      clientId: header.clientId ?? '',
      clientHost: session.clientHost,
    };
    const openGroup = () =>
      session.broker.consumers.memberships.openTo(application, session.pool().id, groupId);

    const outcome = await exchange.attempt(async () => {
      if (memberId === '' && instanceId === null && header.version >= FIRST_VERSION_WITH_INVITATIONS) {
        return { errorCode: ErrorCode.MEMBER_ID_REQUIRED, memberId: openGroup().invite(application) };
      }
      await session.broker.consumers.markInUse(groupId, application, session);
      // A member that is gone already would hold up the others for a whole session.
      if (session.connection.isEnded) return { errorCode: ErrorCode.UNKNOWN_MEMBER_ID };
      return { protocolType, ...(await openGroup().join(application)) };
    });
    return { memberId, ...outcome };
  },
});
