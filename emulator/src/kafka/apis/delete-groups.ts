import { api } from '../api.ts';
import { COORDINATOR_ERRORS, KafkaRefusal } from '../errors.ts';
import type { Exchange } from '../exchange.ts';
import { message } from '../wire/message.ts';
import { errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { array, list, string } from '../wire/types.ts';

// v1 is answered before a throttle, and v2 only changes the encoding.
export const DeleteGroups = message({
  name: 'DeleteGroups',
  key: 42,
  versions: [0, 2],
  flexibleSince: 2,
  request: { groupIds: array(string) },
  response: { throttleTimeMs, groups: list({ groupId: string, errorCode }) },
});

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
  const { groups, consumers } = exchange.service;
  const streams = exchange.streamsReadBy(groupId);
  if (
    exchange.group(groupId).state !== 'Empty' ||
    streams.some((stream) => consumers.of(stream, groupId).length > 0)
  ) {
    throw new KafkaRefusal('NON_EMPTY_GROUP', `The group "${groupId}" has members, so it cannot be deleted.`);
  }
  if (streams.length === 0)
    throw new KafkaRefusal('GROUP_ID_NOT_FOUND', `There is no group "${groupId}" to delete.`);
  await Promise.all(streams.map((stream) => groups.remove(stream, groupId)));
}
