import type { DeliveryReport, LibrdKafkaError } from '@confluentinc/kafka-javascript';
import { loadKafkaClient } from '@headway/common';
import type { ReaderContext } from '../../group-reader.ts';
import { clientConfig, connect, disconnect } from '../../kafka/connect.ts';
import { TopicScan } from '../../kafka/topic-scan.ts';
import { unlessAborted } from '../../stopping.ts';
import { type Send, type Sighting, sighting } from '../history.ts';
import type { Draft, ScratchStream } from './scratch-stream.ts';

/** MESSAGE_TOO_LARGE, TOPIC_AUTHORIZATION_FAILED and INVALID_RECORD. After any other error, a send may have landed. */
const REFUSAL_CODES = new Set([10, 29, 87]);

export async function openKafkaScratch(context: ReaderContext): Promise<ScratchStream> {
  const { settings, signal } = context;
  const { Producer } = await loadKafkaClient();
  const scan = await TopicScan.open(context);
  const producer = new Producer(
    {
      ...clientConfig(settings),
      dr_cb: true,
      // OCI has no idempotent producers, so only this keeps a retry from overtaking.
      'max.in.flight.requests.per.connection': 1,
    },
    { 'message.timeout.ms': 15_000, partitioner: 'murmur2_random' },
  );
  const close = async () => {
    await Promise.all([disconnect(producer), scan.close()]);
  };
  producer.on('delivery-report', (error, report) => report.opaque(error, report));

  const sendOne = ({ key, value }: Draft) =>
    new Promise<Send>((resolve) => {
      const settle = (error: LibrdKafkaError | null, { partition, offset }: DeliveryReport) => {
        if (!error) return resolve({ outcome: 'acknowledged', value, partition, offset });
        resolve({
          outcome: REFUSAL_CODES.has(error.code) ? 'failed' : 'unknown',
          value,
          reason: error.message,
        });
      };
      producer.produce(settings.KAFKA_TOPIC, null, Buffer.from(value), key, null, settle);
    });

  try {
    const start = { positions: await scan.ends(), timeMs: Date.now() };
    await connect(producer, context);
    producer.setPollInterval(20);
    return {
      start,
      send: (drafts) => unlessAborted(Promise.all(drafts.map(sendOne)), signal),
      async audit() {
        const messages: Sighting[] = [];
        scan.start(start.positions);
        while (!scan.hasReachedEnd) {
          signal.throwIfAborted();
          messages.push(...(await scan.read()).map(sighting));
        }
        return messages;
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
