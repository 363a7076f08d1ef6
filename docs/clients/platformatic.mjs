// npm install @platformatic/kafka
import { readFileSync } from 'node:fs';
import { Consumer, Producer, stringDeserializers, stringSerializers } from '@platformatic/kafka';

const { env } = process;
const topic = env.KAFKA_TOPIC;
const text = process.argv[2];
const connection = {
  clientId: 'example',
  bootstrapBrokers: [env.KAFKA_BOOTSTRAP_SERVERS],
  tls: env.KAFKA_SSL_CA_LOCATION ? { ca: readFileSync(env.KAFKA_SSL_CA_LOCATION) } : {},
  sasl: { mechanism: 'PLAIN', username: env.KAFKA_USERNAME, password: env.KAFKA_PASSWORD },
};

const producer = new Producer({ ...connection, serializers: stringSerializers });
await producer.send({ messages: [{ topic, value: text }] });
await producer.close();

const consumer = new Consumer({ ...connection, groupId: 'example', deserializers: stringDeserializers });
const messages = await consumer.consume({
  topics: [topic],
  mode: 'committed',
  fallbackMode: 'earliest',
  autocommit: false,
  maxWaitTime: 500,
});
for await (const message of messages) {
  console.log(message.value);
  await message.commit();
  if (message.value === text) break;
}
await consumer.close(true);
