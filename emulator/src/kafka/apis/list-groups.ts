import { api } from '../api.ts';
import { ListGroups } from '../messages/groups.ts';

/** The pool's groups: those with members, and those that only have offsets, REST's among them. */
export const listGroups = api(ListGroups, {
  intent: () => ({ operation: 'admin' }),
  handle: ({ states }, exchange) =>
    exchange.attempt(() => {
      const { service, session } = exchange;
      const pool = session.pool();
      const stored = service.streams.topicsOf(pool).flatMap((stream) => service.groups.namesOn(stream));
      const live = [...session.broker.consumers.memberships.in(pool.id)].filter(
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
