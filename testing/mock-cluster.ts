import { promisify } from 'node:util';
import { loadKafkaClient } from '@headway/common';

/** librdkafka's own three-broker Kafka, which lives as long as the producer that owns it. */
export async function startMockCluster() {
  const { Producer } = await loadKafkaClient();
  const producer = new Producer({ 'test.mock.num.brokers': 3, dr_cb: true });
  const { brokers } = await promisify(producer.connect.bind(producer))({});
  return {
    env: {
      KAFKA_BOOTSTRAP_SERVERS: brokers.map(({ host, port }) => `${host}:${port}`).join(),
      KAFKA_SECURITY_PROTOCOL: 'PLAINTEXT',
    },
    /** Makes the topic, with four partitions, if it is new. */
    async put(topic, values, partition = 0) {
      for (const value of values) producer.produce(topic, partition, Buffer.from(value));
      await promisify(producer.flush.bind(producer))(30_000);
    },
    close: () => promisify(producer.disconnect.bind(producer))(),
  };
}
