// npm install kafkajs
import { readFileSync } from 'node:fs';
import { Kafka, logLevel } from 'kafkajs';

const { env } = process;
const topic = env.KAFKA_TOPIC;
const text = process.argv[2];
const kafka = new Kafka({
  brokers: [env.KAFKA_BOOTSTRAP_SERVERS],
  ssl: env.KAFKA_SSL_CA_LOCATION ? { ca: readFileSync(env.KAFKA_SSL_CA_LOCATION) } : true,
  sasl: { mechanism: 'plain', username: env.KAFKA_USERNAME, password: env.KAFKA_PASSWORD },
  logLevel: logLevel.ERROR,
});

const producer = kafka.producer();
await producer.connect();
await producer.send({ topic, messages: [{ value: text }] });
await producer.disconnect();

const consumer = kafka.consumer({ groupId: 'example', maxWaitTimeInMs: 500 });
await consumer.connect();
await consumer.subscribe({ topic, fromBeginning: true });
await new Promise((caughtUp) =>
  consumer.run({
    autoCommit: false,
    async eachMessage({ partition, message }) {
      console.log(String(message.value));
      await consumer.commitOffsets([{ topic, partition, offset: String(Number(message.offset) + 1) }]);
      if (String(message.value) === text) caughtUp();
    },
  }),
);
await consumer.disconnect();
