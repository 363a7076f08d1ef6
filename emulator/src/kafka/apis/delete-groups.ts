import { api } from '../api.ts';
import { COORDINATOR_ERRORS, KafkaRefusal } from '../errors.ts';
import type { Exchange } from '../exchange.ts';
import { DeleteGroups } from '../messages/groups.ts';

/** Forgets a group's offsets on every stream of the pool, provided that it has no members on either protocol. */
export const deleteGroups = api(DeleteGroups, {
  errors: COORDINATOR_ERRORS,
  intent: () => ({ operation: 'admin' }),
  async handle({ groupIds }, exchange) {
    const groups = [];
    for (const groupId of groupIds)
      groups.push({ groupId, ...(await exchange.attempt(() => remove(groupId, exchange))) });
    return { groups };
  },
});

async function remove(groupId: string, exchange: Exchange): Promise<undefined> {
  const { groups, members } = exchange.service;
  const streams = exchange.streamsReadBy(groupId);
  if (
    exchange.group(groupId).state !== 'Empty' ||
    streams.some((stream) => members.of(stream, groupId).length > 0)
  ) {
    throw new KafkaRefusal('NON_EMPTY_GROUP', `The group "${groupId}" has members, so it cannot be deleted.`);
  }
  if (streams.length === 0)
    throw new KafkaRefusal('GROUP_ID_NOT_FOUND', `There is no group "${groupId}" to delete.`);
  await Promise.all(streams.map((stream) => groups.remove(stream, groupId)));
}
