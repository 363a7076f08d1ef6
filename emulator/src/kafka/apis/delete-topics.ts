import { api } from '../api.ts';
import { DeleteTopics } from '../messages/topics.ts';
import { topicWithId, unknownTopicId } from '../topics.ts';
import type { RequestOf } from '../wire/message.ts';
import { NO_UUID } from '../wire/types.ts';

/** Deletes streams, by name or, from version 6, by topic id. */
export const deleteTopics = api(DeleteTopics, {
  intent: (request) => ({ operation: 'admin', topics: doomedBy(request) }),
  async handle(request, exchange) {
    const topics = [];
    for (const topic of doomedBy(request)) {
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

function doomedBy({ topics, names }: RequestOf<typeof DeleteTopics>) {
  return [...topics, ...names.map((name) => ({ name, id: NO_UUID }))];
}
