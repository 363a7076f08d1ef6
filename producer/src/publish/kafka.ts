import type {
  DeliveryReport,
  LibrdKafkaError,
  ProducerGlobalConfig,
  ProducerTopicConfig,
} from '@confluentinc/kafka-javascript';
import { type KafkaClient, type Logger, type Settings, SettingsError } from '@headway/common';
import type { Change } from '../changes/change.ts';
import { Connection } from './connection.ts';
import { KafkaError } from './error.ts';
import type { EndOffsets, Publisher, Receipt } from './publisher.ts';

function producerConfig(settings: Settings): ProducerGlobalConfig & ProducerTopicConfig {
  const timeoutMs = Math.round(settings.KAFKA_TIMEOUT_SEC * 1000);
  return {
    dr_cb: true,
    acks: -1,
    // OCI has no idempotent producers, and takes at most 1 MiB in a request.
    'enable.idempotence': false,
    'message.max.bytes': 1_000_000,
    'compression.codec': settings.KAFKA_COMPRESSION,
    // The same partition for a key as Java clients choose.
    partitioner: 'murmur2_random',
    'linger.ms': 10,
    // The client retries until this time is up. A reply that never comes leaves time for one retry.
    'message.timeout.ms': timeoutMs,
    'socket.timeout.ms': Math.min(Math.round(timeoutMs / 2), 60_000),
  };
}

export function checkCodec(kafka: KafkaClient, { KAFKA_COMPRESSION }: Settings): void {
  if (KAFKA_COMPRESSION === 'zstd' && !kafka.features.includes('zstd')) {
    throw new SettingsError(['KAFKA_COMPRESSION cannot be zstd: this build of the Kafka client lacks it']);
  }
}

export class KafkaPublisher implements Publisher {
  #connection: Connection | undefined;

  constructor(
    private readonly kafka: KafkaClient,
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {
    checkCodec(kafka, settings);
  }

  async open(deadline: AbortSignal): Promise<EndOffsets> {
    if (this.#connection && !this.#connection.refused.aborted) return {};
    await this.close();
    const connection = new Connection(this.kafka, this.settings, this.logger, producerConfig(this.settings));
    try {
      const ends = await connection.endOffsets(await connection.open(deadline), deadline);
      this.#connection = connection;
      return ends;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  async send(messages: Change[], deadline: AbortSignal): Promise<Receipt> {
    if (!this.#connection) throw new KafkaError('Kafka is not connected');
    const receipt = await sendOn(this.#connection, this.settings.KAFKA_TOPIC, messages, deadline);
    if (receipt.failure) await this.close();
    return receipt;
  }

  async close(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    await connection?.close();
  }
}

/** Uses the client's classic API, whose delivery reports say exactly which messages landed. */
function sendOn(connection: Connection, topic: string, messages: Change[], deadline: AbortSignal) {
  const { producer, refused } = connection;
  const receipt: Receipt = { acknowledged: [], endsBefore: {}, endsAfter: {} };
  let awaited = messages.length;

  return new Promise<Receipt>((resolve) => {
    function onReport(error: LibrdKafkaError | null, { opaque, partition, offset }: DeliveryReport) {
      if (error) {
        receipt.failure ??= connection.explain(error);
      } else {
        receipt.acknowledged.push(opaque);
        receipt.endsBefore[partition] = Math.min(receipt.endsBefore[partition] ?? offset, offset);
        receipt.endsAfter[partition] = Math.max(receipt.endsAfter[partition] ?? 0, offset + 1);
      }
      if (--awaited === 0) finish();
    }
    function giveUp() {
      receipt.failure ??= refused.reason ?? new KafkaError('Stopped before Kafka had answered');
      finish();
    }
    function finish() {
      producer.off('delivery-report', onReport);
      for (const signal of [deadline, refused]) signal.removeEventListener('abort', giveUp);
      resolve(receipt);
    }

    if (deadline.aborted || refused.aborted) return giveUp();
    for (const signal of [deadline, refused]) signal.addEventListener('abort', giveUp);
    producer.on('delivery-report', onReport);
    try {
      for (const message of messages) {
        producer.produce(topic, null, Buffer.from(message.value), message.key, null, message);
      }
    } catch (error) {
      receipt.failure = connection.explain(error as Error);
      finish();
    }
  });
}
