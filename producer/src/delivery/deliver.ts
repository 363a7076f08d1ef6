import type { Logger } from '@headway/common';
import { KafkaError } from '@headway/common/kafka';
import type { Step } from '../changes/cache.ts';
import type { FreshBoard } from '../changes/freshness.ts';
import { type Change, writeValue } from '../changes/message.ts';
import { positionOf, surpriseIn } from './position.ts';
import type { OutgoingMessage, Publisher, Receipt } from './publisher.ts';
import type { State } from './state.ts';

/** About a second of one OCI partition. It bounds the client's queue, and what a crash leaves in doubt. */
const BATCH_BYTES = 900_000;

export type Sent = OutgoingMessage & { change: Change };

export interface Tally {
  published: number;
  removed: number;
}

/** Gets changes to the stream: journal a batch, send it, settle it. */
export class Delivery {
  /** By feed, how many of its last messages have not been acknowledged. */
  readonly #unconfirmed = new Map<string, number>();
  /** With room for the message that crosses the limit, which is at most twice the largest row. */
  readonly #batchBytes = Buffer.allocUnsafe(2 * BATCH_BYTES);

  constructor(
    private readonly publisher: Publisher,
    private readonly state: State,
    private readonly logger: Logger,
    /** No batch is begun after it. */
    private readonly deadline: AbortSignal,
    private readonly onLanded: (landed: Sent[], sent: number, total: number) => void,
  ) {}

  get unconfirmed(): number {
    return [...this.#unconfirmed.values()].reduce((sum, count) => sum + count, 0);
  }

  /** While we were away, the stream may have been replaced, emptied or written to. */
  async connect(): Promise<void> {
    const { state } = this;
    const found = await this.publisher.connect();
    if (!found) return;
    const surprise = state.cache.size > 0 && surpriseIn(found, state.position, state.cache);
    if (!surprise) {
      state.position = positionOf(found);
      return;
    }
    if (state.cache.all().some(({ status }) => status === 'settled'))
      this.logger.warn(`Every prediction is in doubt, and will be sent again or removed: ${surprise}`);
    await state.record([{ step: 'doubted' }], positionOf(found));
  }

  /** Sends all that a feed's board needs, and then records that it has got through. */
  async finish(feed: string, changes: Change[]): Promise<Tally> {
    await this.send(feed, changes);
    if (this.state.cache.unfinished.has(feed)) await this.state.record([{ step: 'finished', feed }]);
    const removed = changes.filter(({ kind }) => kind === 'removal').length;
    return { published: changes.length - removed, removed };
  }

  async send(feed: string, changes: Change[]): Promise<void> {
    const { state } = this;
    let sent = 0;
    this.#unconfirmed.set(feed, changes.length);
    for (const batch of batchesOf(changes, this.#batchBytes)) {
      this.deadline.throwIfAborted();
      // Journalled first: after a crash or a timeout, any of these may have landed.
      const unconfirmed = state.position.unconfirmed + batch.length;
      await state.record(intentOf(batch, feed, state.cache.lastBoards.get(feed)), {
        ...state.position,
        unconfirmed,
      });

      const { acknowledged, failure } = await this.publisher.send(batch);
      const landed = await this.#settle(batch, acknowledged);
      sent += landed.length;
      this.#unconfirmed.set(feed, changes.length - sent);
      this.onLanded(landed, sent, changes.length);
      if (failure) throw failure;
    }
  }

  async #settle(batch: Sent[], acknowledged: Receipt['acknowledged']): Promise<Sent[]> {
    const { state } = this;
    const { topicId, ends, unconfirmed } = state.position;
    if (acknowledged.some(({ partition, offset }) => offset < (ends[partition] ?? 0))) {
      await state.record([{ step: 'doubted' }], { ends: {}, unconfirmed: 0 });
      throw new KafkaError('The stream was emptied or replaced, so every prediction is in doubt');
    }

    const position = { topicId, ends: { ...ends }, unconfirmed: unconfirmed - acknowledged.length };
    const landed: Step = { step: 'landed', upserts: [], removals: [] };
    const sent = acknowledged.map(({ index, partition, offset }) => {
      const message = batch[index] as Sent;
      const { kind, key } = message.change;
      if (kind === 'upsert') landed.upserts.push([key, partition, offset]);
      else landed.removals.push(key);
      position.ends[partition] = Math.max(position.ends[partition] ?? 0, offset + 1);
      return message;
    });
    await state.record([landed], position);
    return sent;
  }
}

function intentOf(batch: Sent[], feed: string, board: FreshBoard | undefined): Step[] {
  const keys = batch.filter(({ change }) => change.kind === 'removal').map(({ change }) => change.key);
  const steps: Step[] = [{ step: 'removing', feed, keys }];
  // A feed that has had no fresh board has only removals.
  if (!board) return steps;
  const upserts = batch.filter(({ change }) => change.kind === 'upsert');
  return [
    ...steps,
    { step: 'sending', board, upserts: upserts.map(({ change, value }) => [change.key, change.row, value]) },
  ];
}

/** Each batch's values are written over the last one's, so that a large board is not in memory twice. */
function* batchesOf(changes: Change[], batchBytes: Buffer): Generator<Sent[]> {
  let batch: Sent[] = [];
  let end = 0;
  for (const change of changes) {
    const start = end;
    end = writeValue(change, batchBytes, start);
    batch.push({ key: change.row.id, value: batchBytes.subarray(start, end), change });
    if (end < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    end = 0;
  }
  if (batch.length > 0) yield batch;
}
