import { api } from '../api.ts';
import { topicWithId, unknownTopicId } from '../topics.ts';
import type { RequestOf } from '../wire/message.ts';
import { message } from '../wire/message.ts';
import { errorCode, errorMessage, throttleTimeMs } from '../wire/shared-fields.ts';
import { array, int32, list, NO_UUID, nullableString, string, uuid } from '../wire/types.ts';

export const DeleteTopics = message({
  name: 'DeleteTopics',
  key: 20,
  versions: [0, 6],
  flexibleSince: 4,
  request: {
    topics: list({ name: nullableString, id: uuid }).since(6),
    names: array(string).until(5),
    timeoutMs: int32,
  },
  response: {
    throttleTimeMs: throttleTimeMs.since(1),
    topics: list({ name: nullableString, id: uuid.since(6), errorCode, errorMessage: errorMessage.since(5) }),
  },
});

/** Deletes streams, by name or, from version 6, by topic id. */
export const deleteTopics = api(DeleteTopics, {
  intent: (request) => ({ operation: 'admin', topics: topicsOf(request) }),
  async handle(request, exchange) {
    const topics = [];
    for (const topic of topicsOf(request)) {
      const name = topic.name ?? topicWithId(exchange.session, topic.id)?.name ?? null;
      const failure =
        name === null
          ? exchange.fail(unknownTopicId())
          : await exchange.onTopic(
              name,
              async (stream) => void (await exchange.service.streams.delete(stream.id)),
            );
      topics.push({ name, id: topic.id, ...failure });
    }
    return { topics };
  },
});

function topicsOf({ topics, names }: RequestOf<typeof DeleteTopics>) {
  return [...topics, ...names.map((name) => ({ name, id: NO_UUID }))];
}
