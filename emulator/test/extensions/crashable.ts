import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { onTestFinished } from 'vitest';
import { base64, connect } from '../rest/support/sdk.ts';

/** The real command with one stream, `events`, and real clients that follow it across a `kill -9`. */
export async function crashableEmulator(headway, { partitions = 1, settings = {} } = {}) {
  const flags = ['--port=0', '--kafka-port=0', '--profile=open', `--stream=events:${partitions}`];
  let run = null;
  let ready = null;

  async function start(args) {
    run = headway(['emulator', ...args]);
    ready = JSON.parse((await run.printed(/^.*is ready.*\n/m))[0]);
  }

  async function call(method, path, body, headers) {
    const reply = await fetch(ready.endpoint + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await reply.text();
    return { status: reply.status, headers: reply.headers, body: text ? JSON.parse(text) : undefined };
  }

  await start(flags);
  const [{ stream_id: id }] = (await call('GET', '/_emulator/streams')).body;

  const emulator = {
    id,
    call,
    get: async (path) => (await call('GET', `/_emulator/streams/${id}/${path}`)).body,
    patch: (changes) => call('PATCH', `/_emulator/streams/${id}/settings`, changes),
    advanceSec: (seconds) => call('POST', '/_emulator/clock', { advanceMs: seconds * 1000 }),
    oci: () => connect({ endpoint: ready.endpoint }),
    rest: () => emulator.oci().open({ id }),
    kafka: (clientId) =>
      new Kafka({ clientId, brokers: [ready.bootstrapServers], logLevel: logLevel.NOTHING }),

    /** Oracle's SDK cannot add a header, so this is a plain request. */
    putOnce(idempotencyKey, values) {
      const messages = values.map((value) => ({ value: base64(value) }));
      return call(
        'POST',
        `/20180418/streams/${id}/messages`,
        { messages },
        { 'Idempotency-Key': idempotencyKey },
      );
    },

    async produce(topic, messages) {
      const producer = emulator.kafka().producer({ createPartitioner: Partitioners.DefaultPartitioner });
      await producer.connect();
      await producer.send({ topic, messages });
      await producer.disconnect();
    },

    async admin() {
      const admin = emulator.kafka().admin();
      onTestFinished(() => admin.disconnect());
      await admin.connect();
      return admin;
    },

    async crash() {
      await run.stop('SIGKILL');
      await start(flags.slice(0, -1));
    },
  };
  const { status, body } = await emulator.patch(settings);
  if (status !== 200) throw new Error(body.message);
  return emulator;
}
