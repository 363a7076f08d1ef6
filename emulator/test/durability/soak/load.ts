// Each worker runs until the emulator is killed under it, and notes what it was told meanwhile.
import { randomUUID } from 'node:crypto';
import KafkaJS from 'kafkajs';
import type { Random } from '../../log/support/random.ts';
import { type Clients, fromBase64, toBase64 } from '../clients.ts';
import type { History } from './history.ts';

export const TOPIC = 'soak';
export const PARTITIONS = 3;
/** Long enough that the commits' ledger takes snapshots during a soak. */
const COMMIT_METADATA = 'm'.repeat(4000);

export interface Round extends Clients {
  /** Each round has groups of its own, so that a later commit cannot cover for a lost one. */
  number: number;
  streamId: string;
  poolId: string;
  random: Random;
  history: History;
  /** Takes what is to be closed once the emulator is dead. */
  afterKill(close: () => Promise<unknown>): void;
}

/** Mostly small, with some large enough to be killed half-way through. */
function someValues(random: Random) {
  const sizeBytes = random.chance(0.1) ? 30_000 : 100;
  return Array.from({ length: 1 + random.below(20) }, () => randomUUID().padEnd(sizeBytes, '.'));
}

async function putOverRest({ rest, streamId, random, history }: Round) {
  for (;;) {
    const values = someValues(random);
    const putMessagesDetails = { messages: values.map((value) => ({ value: toBase64(value) })) };
    const { entries } = (await rest.putMessages({ streamId, putMessagesDetails })).putMessagesResult;
    for (const [index, { partition, offset, error, errorMessage }] of entries.entries()) {
      if (error) history.findings.push(`A put failed: ${errorMessage}`);
      else history.noteMessage(Number(partition), offset, values[index]);
    }
    history.count('REST puts');
  }
}

async function produceOverKafka({ kafka, random, history, afterKill }: Round) {
  const producer = kafka.producer({ createPartitioner: KafkaJS.Partitioners.DefaultPartitioner });
  afterKill(() => producer.disconnect());
  await producer.connect();
  for (;;) {
    const values = someValues(random);
    const partition = random.below(PARTITIONS);
    const [{ baseOffset }] = await producer.send({
      topic: TOPIC,
      compression: random.pick([KafkaJS.CompressionTypes.None, KafkaJS.CompressionTypes.GZIP]),
      messages: values.map((value) => ({ partition, value })),
    });
    for (const [index, value] of values.entries())
      history.noteMessage(partition, Number(baseOffset) + index, value);
    history.count('Kafka produces');
  }
}

async function consumeOverRest({ rest, streamId, number, history }: Round) {
  const groupName = `rest-${number}`;
  const createGroupCursorDetails = { groupName, type: 'LATEST', commitOnGet: false };
  let cursor = (await rest.createGroupCursor({ streamId, createGroupCursorDetails })).cursor.value;
  for (;;) {
    const { items, opcNextCursor } = await rest.getMessages({ streamId, cursor, limit: 100 });
    for (const { partition, offset, value } of items)
      history.noteMessage(Number(partition), offset, fromBase64(value));
    cursor = (await rest.consumerCommit({ streamId, cursor: opcNextCursor })).cursor.value;
    for (const { partition, offset } of items) history.noteCommit(groupName, Number(partition), offset + 1);
    if (items.length > 0) history.count('REST commits');
  }
}

async function consumeOverKafka({ kafka, number, history, afterKill }: Round) {
  const groupId = `kafka-${number}`;
  const retry = { retries: 0, restartOnFailure: async () => false };
  const consumer = kafka.consumer({ groupId, maxWaitTimeInMs: 100, retry });
  afterKill(() => consumer.disconnect());
  const crashed = new Promise((resolve) =>
    consumer.on(consumer.events.CRASH, ({ payload }) => resolve(payload.error)),
  );
  // `commitOffsets` also resolves, having sent nothing, once the consumer is stopping. This event is the acknowledgement.
  consumer.on(consumer.events.COMMIT_OFFSETS, ({ payload }) => {
    for (const { partition, offset } of payload.topics[0].partitions)
      history.noteCommit(groupId, Number(partition), Number(offset));
    history.count('Kafka commits');
  });
  await consumer.connect();
  await consumer.subscribe({ topic: TOPIC });
  await consumer.run({
    autoCommit: false,
    async eachBatch({ batch }) {
      const { partition, messages } = batch;
      for (const { offset, value } of messages) history.noteMessage(partition, Number(offset), String(value));
      const nextOffset = Number(batch.lastOffset()) + 1;
      await consumer.commitOffsets([
        { topic: TOPIC, partition, offset: String(nextOffset), metadata: COMMIT_METADATA },
      ]);
    },
  });
  throw await crashed;
}

async function changeStreams({ admin, poolId, random, history }: Round) {
  for (;;) {
    const createStreamDetails = { name: randomUUID(), partitions: 1, streamPoolId: poolId };
    const { stream } = await admin.createStream({ createStreamDetails });
    history.count('stream changes');
    if (random.chance(0.1)) {
      history.streams.set(stream.id, 'ACTIVE');
      continue;
    }
    await admin.deleteStream({ streamId: stream.id });
    history.streams.set(stream.id, 'DELETED');
  }
}

export const WORKERS = [
  ...[putOverRest, putOverRest, produceOverKafka, produceOverKafka],
  ...[consumeOverRest, consumeOverKafka, changeStreams],
];
export const KINDS_OF_CALL = [
  'REST puts',
  'Kafka produces',
  'REST commits',
  'Kafka commits',
  'stream changes',
];
