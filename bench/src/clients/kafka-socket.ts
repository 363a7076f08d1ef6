import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { FrameSplitter, frame, type Message, Reader, requestHeader } from '@headway/emulator/kafka-wire';

const MAX_REPLY_BYTES = 64 << 20;
const LONGEST_SILENCE_MS = 60_000;

export function requestBytes(message: Message, version: number, request: object): Buffer {
  const pieces = frame((writer) => {
    requestHeader.write(writer, { apiKey: message.key, version, correlationId: 1, clientId: 'bench' });
    if (message.isFlexible(version)) writer.unsignedVarint(0);
    message.codecs(version).request.write(writer, request);
  });
  return Buffer.concat(pieces);
}

/**
 * One Kafka connection, one request at a time, on the emulator's own codec. A thousand real clients
 * would be several thousand threads, and the benchmark would measure those.
 */
export class KafkaSocket {
  readonly #replies = new FrameSplitter();
  readonly #chunks: AsyncIterator<Buffer>;

  private constructor(private readonly socket: Socket) {
    this.#chunks = socket[Symbol.asyncIterator]();
  }

  static async open(port: number): Promise<KafkaSocket> {
    const socket = connect({ host: '127.0.0.1', port, noDelay: true, timeout: LONGEST_SILENCE_MS });
    socket.on('timeout', () => socket.destroy(new Error('The emulator stopped answering.')));
    await once(socket, 'connect');
    return new KafkaSocket(socket);
  }

  async ask<Reply>(message: Message, version: number, request: object): Promise<Reply> {
    this.socket.write(requestBytes(message, version, request));
    const reader = new Reader(await this.#nextReply());
    reader.int32();
    if (message.isFlexible(version)) reader.skipTaggedFields();
    return message.codecs(version).response.read(reader) as Reply;
  }

  close(): void {
    this.socket.destroy();
  }

  async #nextReply(): Promise<Buffer> {
    for (;;) {
      const reply = this.#replies.next(MAX_REPLY_BYTES);
      if (reply) return reply;
      const { done, value } = await this.#chunks.next();
      if (done) throw new Error('The emulator closed a connection.');
      this.#replies.push(value);
    }
  }
}
