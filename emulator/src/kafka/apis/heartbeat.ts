import { api } from '../api.ts';
import { memberIntent } from '../consumers.ts';
import { Heartbeat } from '../messages/membership.ts';

/** Keeps a member's session alive. Its error is how a member learns of a rebalance. */
export const heartbeat = api(Heartbeat, {
  intent: memberIntent('heartbeat'),
  handle: (request, exchange) =>
    exchange.attempt(() => {
      exchange.group(request.groupId).heartbeat(request);
      return {};
    }),
});
