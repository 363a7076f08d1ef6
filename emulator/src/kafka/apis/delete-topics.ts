import { api } from '../api.ts';
import { KafkaRefusal } from '../errors.ts';
import { topicWithId, unknownTopicId } from '../topics.ts';
import type { RequestOf } from '../wire/message.ts';
import { message } from '../wire/message.ts';
import { errorCode, errorMessage, throttleTimeMs } from '../wire/shared-fields.ts';
import { array, int32, list, NO_UUID, nullableString, string, uuid } from '../wire/types.ts';

// v1 adds the throttle time, v2 is answered before a throttle, v3 has an error for when deletion is off, v4
// only changes the encoding, v5 adds error messages, and v6 deletes by topic id.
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
      if (topic.name !== null && topic.id !== NO_UUID) {
        const both = new KafkaRefusal(
          'INVALID_REQUEST',
          'A topic is deleted by its name or its id, not by both.',
        );
        topics.push({ ...topic, ...exchange.fail(both) });
        continue;
      }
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
