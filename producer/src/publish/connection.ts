import type {
  LibrdKafkaError,
  Metadata,
  Producer,
  ProducerGlobalConfig,
  WatermarkOffsets,
} from '@confluentinc/kafka-javascript';
import {
  explainRefusedLogin,
  isLoginRefused,
  type KafkaClient,
  kafkaConnection,
  type Logger,
  type Settings,
} from '@headway/common';
import { pause } from '../backoff.ts';
import { KafkaError } from './error.ts';
import type { EndOffsets } from './publisher.ts';

// A call to the client cannot be cancelled, and even holds up the process's exit. So each is short.
const CALL_TIMEOUT_MS = 1500;
const MAX_OPEN_SEC = 10;
const TOPIC_LOOKUPS = 5;
const TOPIC_AUTHORIZATION_FAILED = 29;

type Callback<Result> = (error: LibrdKafkaError | null, result: Result) => void;

/** One life of the Kafka client. After a failure it is closed, so that nothing queued can land late. */
export class Connection {
  readonly producer: Producer;
  readonly #refusal = new AbortController();
  /** Aborts with the explanation if the broker refuses the login, now or on a later reconnect. */
  readonly refused = this.#refusal.signal;
  #lastTrouble = '';

  constructor(
    kafka: KafkaClient,
    private readonly settings: Settings,
    logger: Logger,
    config: ProducerGlobalConfig,
  ) {
    this.producer = new kafka.Producer({
      ...kafkaConnection(settings),
      'metadata.recovery.strategy': 'none',
      ...config,
    });
    // The client's error events hold a word or two. Its log has the cause.
    this.producer.on('event.log', ({ fac, message }) => {
      logger.debug(`Kafka client: ${message}`);
      if (fac === 'FAIL') this.#lastTrouble = message;
      if (isLoginRefused({ message }))
        this.#refusal.abort(new KafkaError(explainRefusedLogin(settings), 'login-refused'));
    });
  }

  /** Logs in, and returns the topic's partitions. */
  async open(deadline: AbortSignal): Promise<number[]> {
    const { producer } = this;
    const topic = this.settings.KAFKA_TOPIC;
    // `connect` ends with one long look-up, deaf to a refused login. Skip that, and make our own.
    const lookUp = producer.getMetadata.bind(producer, { topic, timeout: CALL_TIMEOUT_MS });
    producer.getMetadata = (_, done) => done?.(null as never, { topics: [] } as never);
    await this.#call((done) => producer.connect({}, done));
    producer.setPollInBackground(true);

    for (let lookups = 0; lookups < TOPIC_LOOKUPS; lookups++) {
      const { topics } = await this.#callPatiently<Metadata>(lookUp, deadline);
      const partitions = topics.find(({ name }) => name === topic)?.partitions ?? [];
      if (partitions.length > 0) return partitions.map(({ id }) => id);
      // A broker that creates topics on demand needs a moment.
      await pause(200);
    }
    throw new KafkaError(
      `The broker shows no topic "${topic}". On OCI, KAFKA_TOPIC is the name of a stream in the pool that ` +
        'KAFKA_USERNAME ends with. Create it, or give the user a policy that covers it.',
      'no-topic',
    );
  }

  /** Leaves out any partition that this user may write to but not ask about. */
  async endOffsets(partitions: number[], deadline: AbortSignal): Promise<EndOffsets> {
    const ends: EndOffsets = {};
    for (const partition of partitions) {
      const ask = (done: Callback<WatermarkOffsets | undefined>) =>
        this.producer.queryWatermarkOffsets(
          this.settings.KAFKA_TOPIC,
          partition,
          CALL_TIMEOUT_MS,
          (error, marks) => done(error?.code === TOPIC_AUTHORIZATION_FAILED ? null : error, marks),
        );
      const marks = await this.#callPatiently(ask, deadline);
      if (marks) ends[partition] = marks.highOffset;
    }
    return ends;
  }

  /** The client's errors are terse, so this adds the last thing that went wrong on the wire. */
  explain(error: { message: string }): KafkaError {
    if (this.refused.aborted) return this.refused.reason;
    const detail = this.#lastTrouble && ` (${this.#lastTrouble})`;
    return new KafkaError(
      `Kafka at ${this.settings.KAFKA_BOOTSTRAP_SERVERS} failed: ${error.message}${detail}`,
    );
  }

  /** With the broker down the client can stall, so it gets a deadline. */
  async close(): Promise<void> {
    if (!this.producer.isConnected()) return;
    const closed = new AbortController();
    this.producer.disconnect(0, () => closed.abort());
    await pause(CALL_TIMEOUT_MS, closed.signal);
  }

  async #callPatiently<Result>(
    start: (done: Callback<Result>) => void,
    deadline: AbortSignal,
  ): Promise<Result> {
    const giveUpAtMs = performance.now() + Math.min(this.settings.KAFKA_TIMEOUT_SEC, MAX_OPEN_SEC) * 1000;
    for (;;) {
      deadline.throwIfAborted();
      try {
        return await this.#call(start);
      } catch (error) {
        if (this.refused.aborted || performance.now() > giveUpAtMs) throw error;
        await pause(100);
      }
    }
  }

  #call<Result>(start: (done: Callback<Result>) => void): Promise<Result> {
    return new Promise((resolve, reject) => {
      start((error, result) => (error ? reject(this.explain(error)) : resolve(result)));
    });
  }
}
