// Reads the stream in a group, and commits after every tenth message.
//   node --env-file=.env reader.mjs GROUP LAST_OFFSET [--crash]
import { readFileSync } from 'node:fs';
import { Kafka, logLevel } from 'kafkajs';

const { env } = process;
const [groupId, lastOffset, crash] = process.argv.slice(2);
const commitEvery = Number(env.COMMIT_EVERY ?? 10);

const consumer = new Kafka({
  clientId: `reader-${process.pid}`,
  brokers: [env.KAFKA_BOOTSTRAP_SERVERS],
  ssl: { ca: readFileSync(env.KAFKA_SSL_CA_LOCATION) },
  sasl: { mechanism: 'plain', username: env.KAFKA_USERNAME, password: env.KAFKA_PASSWORD },
  logLevel: logLevel.NOTHING,
}).consumer({ groupId, sessionTimeout: 6000, heartbeatInterval: 1000, maxWaitTimeInMs: 500 });

await consumer.connect();
await consumer.subscribe({ topic: env.KAFKA_TOPIC, fromBeginning: true });

let isFirst = true;
await consumer.run({
  autoCommit: false,
  async eachMessage({ topic, partition, message }) {
    const offset = Number(message.offset);
    if (offset > Number(lastOffset)) return;
    if (isFirst) console.log(`started at offset ${offset}`);
    isFirst = false;

    // The work on a message would go here, before its commit.

    if ((offset + 1) % commitEvery === 0) {
      // Kafka's committed offset is the next one to read.
      await consumer.commitOffsets([{ topic, partition, offset: String(offset + 1) }]);
      if (commitEvery > 1) console.log(`committed through offset ${offset}`);
    }
    if (offset === Number(lastOffset)) {
      console.log(`${crash ? 'crashed' : 'stopped'} after offset ${offset}`);
      if (crash) process.kill(process.pid, 'SIGKILL');
      void consumer.disconnect();
    }
  },
});
