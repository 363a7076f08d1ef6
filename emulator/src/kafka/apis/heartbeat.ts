import { api } from '../api.ts';
import { memberIntent } from '../consumers.ts';
import { COORDINATOR_ERRORS } from '../errors.ts';
import { Heartbeat } from '../messages/membership.ts';

/** Keeps a member's session alive. Its error is how a member learns of a rebalance. */
export const heartbeat = api(Heartbeat, {
  intent: memberIntent('heartbeat'),
  errors: COORDINATOR_ERRORS,
  handle: (request, exchange) =>
    exchange.attempt(async () => {
      const member = exchange.group(request.groupId).heartbeat(request);
      await exchange.session.broker.consumers.markInUse(
        request.groupId,
        member.application,
        exchange.session,
      );
      return {};
    }),
});
