import { promisify } from 'node:util';
import { loadKafkaClient } from '@headway/common';

/** librdkafka's own in-memory broker, which lives as long as the client that asked for it. */
export async function startMockCluster() {
  const { Producer } = await loadKafkaClient();
  const owner = new Producer({ 'test.mock.num.brokers': 1 });
  const { brokers } = await promisify(owner.connect.bind(owner))({});
  const address = `${brokers[0].host}:${brokers[0].port}`;
  return {
    env: { KAFKA_BOOTSTRAP_SERVERS: address, KAFKA_SECURITY_PROTOCOL: 'PLAINTEXT' },
    close: () => new Promise((resolve) => owner.disconnect(resolve)),
  };
}
