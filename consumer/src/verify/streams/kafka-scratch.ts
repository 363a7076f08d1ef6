import type { DeliveryReport, LibrdKafkaError, Producer } from '@confluentinc/kafka-javascript';
import { connectProducer } from '@headway/common/kafka';
import { TopicReader } from '../../kafka/topic-reader.ts';
import type { ReaderContext } from '../../reader.ts';
import { unlessAborted } from '../../stopping.ts';
import { asSeen, type SeenMessage, type Send } from '../history.ts';
import type { Draft, ScratchStream } from './scratch-stream.ts';

/** MESSAGE_TOO_LARGE, TOPIC_AUTHORIZATION_FAILED and INVALID_RECORD. After any other error, a send may have landed. */
const REFUSAL_CODES = new Set([10, 29, 87]);

export async function openKafkaScratch(context: ReaderContext): Promise<ScratchStream> {
  const { settings, signal } = context;
  const reader = await TopicReader.open(context);
  try {
    const start = { positions: await reader.topic.positionsAt('end'), timeMs: Date.now() };
    const connection = await connectProducer(context, {
      dr_cb: true,
      // OCI has no idempotent producers, so only this keeps a retry from overtaking.
      'max.in.flight.requests.per.connection': 1,
      'message.timeout.ms': 15_000,
      partitioner: 'murmur2_random',
    });
    connection.client.on('delivery-report', (error, report) => report.opaque(error, report));
    const sendOne = (draft: Draft) => send(connection.client, settings.KAFKA_TOPIC, draft);
    return {
      start,
      send: (drafts) => unlessAborted(Promise.all(drafts.map(sendOne)), signal),
      async audit() {
        const messages: SeenMessage[] = [];
        reader.start(start.positions);
        while (!reader.hasReachedEnd) {
          signal.throwIfAborted();
          messages.push(...(await reader.read()).map(asSeen));
        }
        return messages;
      },
      async close() {
        await Promise.all([connection.close(), reader.close()]);
      },
    };
  } catch (error) {
    await reader.close();
    throw error;
  }
}

function send(producer: Producer, topic: string, { key, value }: Draft): Promise<Send> {
  return new Promise((resolve) => {
    const settle = (error: LibrdKafkaError | null, { partition, offset }: DeliveryReport) => {
      if (!error) return resolve({ outcome: 'acknowledged', value, partition, offset });
      resolve({
        outcome: REFUSAL_CODES.has(error.code) ? 'failed' : 'unknown',
        value,
        reason: error.message,
      });
    };
    producer.produce(topic, null, Buffer.from(value), key, null, settle);
  });
}
