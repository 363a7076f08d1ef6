import { api } from '../api.ts';
import { message } from '../wire/message.ts';
import { errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { array, list, string } from '../wire/types.ts';

export const ListGroups = message({
  name: 'ListGroups',
  key: 16,
  versions: [0, 4],
  flexibleSince: 3,
  request: { states: array(string).since(4) },
  response: {
    throttleTimeMs: throttleTimeMs.since(1),
    errorCode,
    groups: list({ groupId: string, protocolType: string, state: string.since(4) }).or([]),
  },
});

/** The pool's groups: those with members, and those that only have offsets, REST's among them. */
export const listGroups = api(ListGroups, {
  intent: () => ({ operation: 'admin' }),
  handle: ({ states }, exchange) =>
    exchange.attempt(() => {
      const { service, session } = exchange;
      const pool = session.pool();
      const stored = service.streams.topicsOf(pool).flatMap((stream) => service.groups.namesOn(stream));
      const live = [...session.broker.service.coordinator.in(pool.id)].filter(
        ([, group]) => group.state !== 'Empty',
      );
      const wantedStates = new Set(states.map((state) => state.toLowerCase()));
      const groups = [...new Set([...stored, ...live.map(([groupId]) => groupId)])]
        .map((groupId) => {
          const { state, protocolType } = exchange.group(groupId);
          return { groupId, state, protocolType };
        })
        .filter(({ state }) => wantedStates.size === 0 || wantedStates.has(state.toLowerCase()));
      return { groups };
    }),
});
