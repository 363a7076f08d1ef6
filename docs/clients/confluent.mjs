// npm install @confluentinc/kafka-javascript
import { KafkaJS } from '@confluentinc/kafka-javascript';

const { env } = process;
const topic = env.KAFKA_TOPIC;
const text = process.argv[2];
const kafka = new KafkaJS.Kafka({
  'bootstrap.servers': env.KAFKA_BOOTSTRAP_SERVERS,
  'security.protocol': 'sasl_ssl',
  'sasl.mechanisms': 'PLAIN',
  'sasl.username': env.KAFKA_USERNAME,
  'sasl.password': env.KAFKA_PASSWORD,
  ...(env.KAFKA_SSL_CA_LOCATION && { 'ssl.ca.location': env.KAFKA_SSL_CA_LOCATION }),
  log_level: 3,
});

const producer = kafka.producer();
await producer.connect();
await producer.send({ topic, messages: [{ value: text }] });
await producer.disconnect();

const consumer = kafka.consumer({
  'group.id': 'example',
  'auto.offset.reset': 'earliest',
  'enable.auto.commit': false,
});
await consumer.connect();
await consumer.subscribe({ topic });
await new Promise((caughtUp) =>
  consumer.run({
    async eachMessage({ partition, message }) {
      console.log(String(message.value));
      await consumer.commitOffsets([{ topic, partition, offset: String(Number(message.offset) + 1) }]);
      if (String(message.value) === text) caughtUp();
    },
  }),
);
await consumer.disconnect();
