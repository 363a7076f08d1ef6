import type { ReplyBudget } from '../../streams/reply-budget.ts';
import { sizeOf } from '../wire/writer.ts';
import type { Connection } from './connection.ts';

/** The replies that a connection is owed. They go out in the order of their requests, whichever is ready first. */
export class Replies {
  readonly #owed: Promise<void>[] = [];
  #requestBytes = 0;

  constructor(
    private readonly connection: Connection,
    private readonly budget: ReplyBudget,
  ) {}

  /** `requestBytes` is the memory that the request holds until it is answered. */
  add(reply: Promise<Buffer[]>, requestBytes: number): void {
    const sendAfter = async (previous?: Promise<void>) => {
      await previous;
      const pieces = await reply;
      const release = this.budget.holdReply(sizeOf(pieces), 'kafka', () => this.connection.destroy());
      await this.connection.send(pieces);
      release();
      this.#owed.shift();
      this.#requestBytes -= requestBytes;
    };
    this.#requestBytes += requestBytes;
    this.#owed.push(sendAfter(this.#owed.at(-1)));
  }

  async untilAtMost(requests: number, requestBytes: number): Promise<void> {
    while (this.#owed.length > requests || this.#requestBytes > requestBytes) await this.#owed[0];
  }

  async untilAllSent(): Promise<void> {
    await this.#owed.at(-1);
  }
}
