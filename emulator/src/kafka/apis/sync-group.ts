import { api } from '../api.ts';
import { SyncGroup } from '../messages/membership.ts';

/** The leader hands in everyone's assignment, and each member waits for its own. It is part of the join, so no rate counts it. */
export const syncGroup = api(SyncGroup, {
  handle: (request, exchange) =>
    exchange.attempt(async () => {
      const assignments = new Map(
        request.assignments.map(({ memberId, assignment }) => [memberId, assignment]),
      );
      return { assignment: await exchange.group(request.groupId).sync(request, assignments) };
    }),
});
