import { LEADER_EPOCH } from '../../log/index.ts';
import { notFound, type Stream } from '../../streams/index.ts';
import { api } from '../api.ts';
import { NODE_ID } from '../broker.ts';
import type { Exchange } from '../exchange.ts';
import { Metadata } from '../messages/topics.ts';
import { topicIdOf, topicWithId, unknownTopicId } from '../topics.ts';

/** Says where the broker is and which topics the pool has. Asking for a topic is also how one is auto-created. */
export const metadata = api(Metadata, {
  errors: { invalid: 'INVALID_TOPIC' },
  intent: ({ topics }) => ({ operation: 'metadata', topics: topics ?? [] }),
  async handle(request, exchange) {
    const { session, service, header } = exchange;
    const pool = session.pool();
    // Version 0 has no null, so there an empty list means every topic.
    const asked = header.version === 0 && request.topics?.length === 0 ? null : request.topics;
    const wanted = asked ?? service.streams.topicsOf(pool).map(({ name }) => ({ name, id: '' }));

    const topics = [];
    for (const { name, id } of new Map(wanted.map((topic) => [topic.name || topic.id, topic])).values()) {
      const stream = name ? session.findTopic(name) : topicWithId(session, id);
      const find = async () => stream ?? (await autoCreate(name, request.allowAutoCreation, exchange));
      topics.push({ name, ...(await exchange.attempt(async () => describe(await find()), stream)) });
    }
    return {
      brokers: [{ nodeId: NODE_ID, ...session.advertised }],
      clusterId: pool.id,
      controllerId: NODE_ID,
      topics,
    };
  },
});

async function autoCreate(name: string | null, isAllowed: boolean, exchange: Exchange): Promise<Stream> {
  if (name === null) throw unknownTopicId();
  if (!isAllowed) throw exchange.noSuchTopic(name);
  const stream = await exchange.service.streams.autoCreate(exchange.session.pool(), name);
  if (stream) return stream;
  throw notFound(
    `${exchange.noSuchTopic(name).explanation} Create it, or turn on the pool's autoCreateTopicsEnable.`,
  );
}

function describe(stream: Stream) {
  const leadership = {
    leaderId: NODE_ID,
    leaderEpoch: LEADER_EPOCH,
    replicas: [NODE_ID],
    inSyncReplicas: [NODE_ID],
  };
  const partitions = Array.from({ length: stream.partitions }, (_, index) => ({ index, ...leadership }));
  return { name: stream.name, id: topicIdOf(stream), partitions };
}
