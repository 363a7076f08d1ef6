import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Producer } from '@confluentinc/kafka-javascript';
import { connectProducer, KafkaAdmin, type KafkaConnection, type KafkaContext } from '@headway/common/kafka';
import { sizeOf } from '../message-size.ts';
import { MAX_MESSAGE_BYTES, type NewMessage } from './message.ts';

/** Within what both OCI and Apache Kafka take in one request. */
const BATCH_BYTES = 1_000_000;
/** At most what Kafka's format adds to a message, and to each header. */
const FRAMING_BYTES = { message: 20, header: 6 };
/** On top of KAFKA_TIMEOUT_SEC, since a batch may wait out the throttling of the one before it. */
const THROTTLE_ALLOWANCE_MS = 5000;
const FIRST_FLUSH_MS = 4;
const LONGEST_FLUSH_MS = 200;
const TIMED_OUT = -185;
/** The client takes a buffer with no memory behind it for null, so an empty one must be part of a larger one. */
const EMPTY = Buffer.alloc(1).subarray(0, 0);
const NULL_HEADER = Buffer.alloc(0);

export interface Tally {
  messages: number;
  bytes: number;
}

interface Batch {
  messages: NewMessage[];
  bytes: number;
  framedBytes: number;
}

/**
 * Writes messages in order. OCI has no idempotent producers, and without them a retry falls behind any request
 * that the client has already queued, even with `max.in.flight=1`. So the client is given one batch at a time,
 * and the next is gathered here meanwhile.
 */
export class Writer {
  /** Aborts with the reason when a message is lost, or the user stops the command. */
  readonly interrupted: AbortSignal;
  readonly acknowledged: Tally = { messages: 0, bytes: 0 };
  readonly #failure = new AbortController();
  #gathering: Batch | undefined;
  /** Each settles when its batch is done with. Neither rejects: a failure aborts `interrupted`. */
  #previousSent = Promise.resolve();
  #lastSent = Promise.resolve();

  private constructor(
    private readonly connection: KafkaConnection<Producer>,
    private readonly partitionCount: number,
  ) {
    this.interrupted = AbortSignal.any([this.#failure.signal, connection.refused, connection.context.signal]);
    connection.client.on('delivery-report', (error) => {
      if (!this.interrupted.aborted) this.#failure.abort(connection.explain(error));
    });
  }

  static async open(context: KafkaContext): Promise<Writer> {
    const { KAFKA_TOPIC, KAFKA_TIMEOUT_SEC, KAFKA_COMPRESSION } = context.settings;
    const connection = await connectProducer(context, {
      acks: -1,
      dr_cb: true,
      // A report of each success would cost more than the sending.
      'delivery.report.only.error': true,
      // These keep the client from splitting a batch, or sending it before it is flushed.
      'linger.ms': THROTTLE_ALLOWANCE_MS,
      'batch.num.messages': BATCH_BYTES,
      'batch.size': 2 * MAX_MESSAGE_BYTES,
      'message.max.bytes': 2 * MAX_MESSAGE_BYTES,
      'message.timeout.ms': Math.round(KAFKA_TIMEOUT_SEC * 1000) + THROTTLE_ALLOWANCE_MS,
      'compression.codec': KAFKA_COMPRESSION,
      partitioner: 'murmur2_random',
    });
    try {
      const admin = await KafkaAdmin.on(connection);
      return new Writer(connection, (await admin.partitions(KAFKA_TOPIC)).length);
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  /** Gives a promise when a batch has filled. Waiting for it keeps memory flat. */
  add(message: NewMessage): Promise<void> | undefined {
    const bytes = sizeOf(message);
    const framedBytes = bytes + FRAMING_BYTES.message + FRAMING_BYTES.header * (message.headers?.length ?? 0);
    const isFull = this.#gathering !== undefined && this.#gathering.framedBytes + framedBytes > BATCH_BYTES;
    const room = isFull ? this.#previousSent : undefined;
    const batch = isFull || !this.#gathering ? this.#startBatch() : this.#gathering;
    batch.messages.push(message);
    batch.bytes += bytes;
    batch.framedBytes += framedBytes;
    return room;
  }

  /** Waits until the broker has acknowledged every message, and throws if it has not. */
  async finish(): Promise<void> {
    await this.#lastSent;
    this.interrupted.throwIfAborted();
  }

  close(): Promise<void> {
    this.#failure.abort();
    return this.connection.close();
  }

  /** A batch gathers messages until it is full or its turn comes, so a slow input is sent as it arrives. */
  #startBatch(): Batch {
    const batch: Batch = { messages: [], bytes: 0, framedBytes: 0 };
    this.#gathering = batch;
    this.#previousSent = this.#lastSent;
    this.#lastSent = this.#lastSent
      .then(() => this.#send(batch))
      .catch((error) => this.#failure.abort(error));
    return batch;
  }

  async #send(batch: Batch): Promise<void> {
    if (this.#gathering === batch) this.#gathering = undefined;
    this.interrupted.throwIfAborted();
    for (const message of batch.messages) this.#produce(message);
    await this.#flush();
    this.acknowledged.messages += batch.messages.length;
    this.acknowledged.bytes += batch.bytes;
  }

  #produce({ partition, timestamp, key, headers, value }: NewMessage): void {
    this.connection.client.produce(
      this.connection.context.settings.KAFKA_TOPIC,
      // In a stream with fewer partitions, what shared one before still does.
      partition === undefined ? null : partition % this.partitionCount,
      forClient(value),
      forClient(key),
      timestamp,
      undefined,
      headers?.flatMap(Object.entries).map(([name, bytes]) => ({ [name]: forClient(bytes) ?? NULL_HEADER })),
    );
  }

  /** A long flush looks only every 10 ms whether it is done, and cannot be stopped. So these start short. */
  async #flush(): Promise<void> {
    for (let tries = 1, isFlushed = false; !isFlushed; tries++) {
      isFlushed = await this.connection.askOnce<boolean>(
        (timeoutMs, done) => {
          this.connection.client.flush(timeoutMs, (error) =>
            done(error?.code === TIMED_OUT ? null : error, !error),
          );
        },
        Math.min(tries * FIRST_FLUSH_MS, LONGEST_FLUSH_MS),
      );
      // A failure's report is queued before the flush ends, but may be handed over just after it.
      await nextTurn();
      this.interrupted.throwIfAborted();
    }
  }
}

function forClient(bytes: Buffer | null): Buffer | null {
  return bytes?.length === 0 ? EMPTY : bytes;
}
