import { api } from '../api.ts';
import { assignedTopics } from '../consumer-protocol.ts';
import { message } from '../wire/message.ts';
import { claim, errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { bytes, list, NO_BYTES, string } from '../wire/types.ts';

// v1 adds the throttle time, v2 is answered before a throttle, v3 adds static members, and v4 only changes
// the encoding.
export const SyncGroup = message({
  name: 'SyncGroup',
  key: 14,
  versions: [0, 4],
  flexibleSince: 4,
  request: { ...claim, assignments: list({ memberId: string, assignment: bytes }) },
  response: { throttleTimeMs: throttleTimeMs.since(1), errorCode, assignment: bytes.or(NO_BYTES) },
});

/** The leader hands in everyone's assignment, and each member waits for its own. It is part of the join, so no rate counts it. */
export const syncGroup = api(SyncGroup, {
  handle: (request, exchange) =>
    exchange.attempt(async () => {
      const assignments = new Map(
        request.assignments.map(({ memberId, assignment }) => [
          memberId,
          { bytes: assignment, topics: assignedTopics(assignment) },
        ]),
      );
      return { assignment: (await exchange.group(request.groupId).sync(request, assignments)).bytes };
    }),
});
