import type {
  DeliveryReport,
  LibrdKafkaError,
  Producer,
  ProducerGlobalConfig,
  ProducerTopicConfig,
} from '@confluentinc/kafka-javascript';
import { type Settings, SettingsError } from '@headway/common';
import {
  connectProducer,
  KafkaAdmin,
  type KafkaConnection,
  type KafkaContext,
  KafkaError,
  loadKafkaClient,
} from '@headway/common/kafka';
import type { OutgoingMessage, Publisher, Receipt, StreamFacts } from './publisher.ts';

/** We can publish without the answers, so a broker that withholds them is not asked for long. */
const ASKING_MS = 4000;

function producerConfig(settings: Settings): ProducerGlobalConfig & ProducerTopicConfig {
  const timeoutMs = Math.round(settings.KAFKA_TIMEOUT_SEC * 1000);
  return {
    dr_cb: true,
    acks: -1,
    'allow.auto.create.topics': true,
    'metadata.recovery.strategy': 'none',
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

export async function checkCodec({ KAFKA_COMPRESSION }: Settings): Promise<void> {
  const { features } = await loadKafkaClient();
  if (KAFKA_COMPRESSION === 'zstd' && !features.includes('zstd')) {
    throw new SettingsError(['KAFKA_COMPRESSION cannot be zstd: this build of the Kafka client lacks it']);
  }
}

/** After a failure its connection is closed, so that nothing queued can land late. */
export class KafkaPublisher implements Publisher {
  #connection: KafkaConnection<Producer> | undefined;

  constructor(private readonly context: KafkaContext) {}

  async connect(): Promise<StreamFacts | undefined> {
    if (this.#connection && !this.#connection.refused.aborted) return undefined;
    await this.close();
    this.#connection = await connectProducer(this.context, producerConfig(this.context.settings));
    try {
      return await askAboutStream(this.#connection);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async send(messages: OutgoingMessage[]): Promise<Receipt> {
    if (!this.#connection) throw new KafkaError('Kafka is not connected');
    const receipt = await sendOn(this.#connection, messages);
    if (receipt.failure) await this.close();
    return receipt;
  }

  async close(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    await connection?.close();
  }
}

async function askAboutStream(connection: KafkaConnection): Promise<StreamFacts> {
  const { settings, signal } = connection.context;
  const topic = settings.KAFKA_TOPIC;
  const admin = await KafkaAdmin.on(connection);
  const partitions = await admin.partitions(topic);

  const [topicId, bounds] = await Promise.all([admin.topicId(topic), boundsIfTold(admin, partitions)]);
  for (const ending of [signal, connection.refused]) ending.throwIfAborted();
  return { topicId, bounds };
}

async function boundsIfTold(admin: KafkaAdmin, partitions: number[]): Promise<StreamFacts['bounds']> {
  const briefly = AbortSignal.timeout(ASKING_MS);
  return admin.bounds(admin.connection.context.settings.KAFKA_TOPIC, partitions, briefly).catch((error) => {
    if (error instanceof KafkaError || error === briefly.reason) return undefined;
    throw error;
  });
}

/** Uses the client's classic API, whose delivery reports say exactly which messages landed. */
function sendOn(connection: KafkaConnection<Producer>, messages: OutgoingMessage[]): Promise<Receipt> {
  const { client, refused, context } = connection;
  const endings = [context.signal, refused];
  const receipt: Receipt = { acknowledged: [] };
  let awaited = messages.length;

  return new Promise((resolve) => {
    function onReport(error: LibrdKafkaError | null, { opaque, partition, offset }: DeliveryReport) {
      if (error) receipt.failure ??= connection.explain(error);
      else receipt.acknowledged.push({ index: opaque, partition, offset });
      if (--awaited === 0) finish();
    }
    function giveUp() {
      receipt.failure ??= refused.reason ?? new KafkaError('Stopped before Kafka had answered');
      finish();
    }
    function finish() {
      client.off('delivery-report', onReport);
      for (const signal of endings) signal.removeEventListener('abort', giveUp);
      resolve(receipt);
    }

    if (endings.some(({ aborted }) => aborted)) return giveUp();
    for (const signal of endings) signal.addEventListener('abort', giveUp);
    client.on('delivery-report', onReport);
    try {
      messages.forEach(({ key, value }, index) => {
        client.produce(context.settings.KAFKA_TOPIC, null, value, key, null, index);
      });
    } catch (error) {
      receipt.failure = connection.explain(error as Error);
      finish();
    }
  });
}
