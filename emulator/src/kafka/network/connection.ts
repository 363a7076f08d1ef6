import type { Socket } from 'node:net';
import { FrameSplitter } from '../wire/frames.ts';

/** Apache Kafka's default. It also ends a connection whose client has stopped reading. */
const IDLE_TIMEOUT_MS = 600_000;
/** How long a client has to read its last reply, once the connection is being closed. */
const LINGER_MS = 1000;
const MAX_READ_AHEAD_BYTES = 1024 * 1024;

/** A socket as a series of frames. It reads no faster than they are taken, so a client cannot fill memory. */
export class Connection {
  readonly #socket: Socket;
  readonly #splitter = new FrameSplitter();
  readonly #waiters = new Set<() => void>();
  #onInput: (() => void) | undefined;
  #isEnded = false;
  #isClosing = false;

  constructor(socket: Socket) {
    this.#socket = socket;
    socket.on('data', (chunk: Buffer) => {
      if (this.#isClosing) return;
      this.#splitter.push(chunk);
      if (this.#onInput) this.#onInput();
      else if (this.#splitter.bufferedBytes > MAX_READ_AHEAD_BYTES) socket.pause();
    });
    socket.on('end', () => this.#end()).on('close', () => this.#end());
    socket.on('error', () => socket.destroy()).setTimeout(IDLE_TIMEOUT_MS, () => socket.destroy());
  }

  /** The client will send no more. What it has sent is still served, but nothing waits for its sake. */
  get isEnded(): boolean {
    return this.#isEnded || this.#socket.destroyed;
  }

  /** Undefined when there will be no more. */
  async nextFrame(maxFrameBytes: number): Promise<Buffer | undefined> {
    while (!this.#isClosing && !this.#socket.destroyed) {
      const frame = this.#splitter.next(maxFrameBytes);
      if (frame || this.#isEnded) return frame;
      await new Promise<void>((resolve) => {
        this.#onInput = resolve;
        this.#socket.resume();
      });
      this.#onInput = undefined;
    }
    return undefined;
  }

  /** Resolves once the socket has room for more. */
  async send(pieces: Buffer[]): Promise<void> {
    const socket = this.#socket;
    if (!socket.writable) return;
    socket.cork();
    for (const piece of pieces) socket.write(piece);
    socket.uncork();
    if (!socket.writableNeedDrain) return;
    await new Promise<void>((resolve) => {
      const done = () => {
        socket.off('drain', done).off('close', done);
        resolve();
      };
      socket.on('drain', done).on('close', done);
    });
  }

  /** Waits until the time is up, the client hangs up, or `watch` calls back. `watch` returns how to stop it. */
  async wait(durationMs: number, watch?: (wake: () => void) => () => void): Promise<void> {
    if (durationMs <= 0 || this.isEnded) return;
    let wake = () => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const timer = setTimeout(wake, durationMs);
    const stopWatching = watch?.(wake);
    this.#waiters.add(wake);
    await woken;
    this.#waiters.delete(wake);
    stopWatching?.();
    clearTimeout(timer);
  }

  close(): void {
    if (this.#isClosing) return;
    this.#isClosing = true;
    this.#end();
    // Closing with input unread would reset the connection, and the client could lose the replies before.
    this.#socket.resume().end();
    setTimeout(() => this.#socket.destroy(), LINGER_MS).unref();
  }

  /** Drops whatever has not been sent. */
  destroy(): void {
    this.#socket.destroy();
  }

  #end(): void {
    this.#isEnded = true;
    this.#onInput?.();
    for (const wake of this.#waiters) wake();
  }
}
