import { hash } from 'node:crypto';
import type { Logger, Prediction, Settings } from '@headway/common';
import { LRUCache } from 'lru-cache';
import { backoffMs, pause } from '../backoff.ts';
import { type ParsedBoard, parseBoard } from './board.ts';
import { TflError } from './error.ts';
import { cachedForMs, minGapMs, retryAfterMs } from './pace.ts';
import { type Answer, boardUrl, checkStatus, request, textOf } from './request.ts';

type Outline = Omit<ParsedBoard, 'records'>;

export interface Board extends Outline {
  url: string;
  /** A function, because the rows of a repeated board are seldom wanted, and parsing is most of the work. */
  records(): Prediction[];
}

/** Fetches boards, with retries, no faster than TfL allows. */
export class TflClient {
  readonly #recent = new LRUCache<string, Outline>({ max: 8 });
  #notBeforeMs = 0;

  constructor(
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {}

  /** How long until another call is allowed, and could bring something new. */
  get waitMs(): number {
    return this.#notBeforeMs - performance.now();
  }

  async fetchBoard(signal: AbortSignal): Promise<Board> {
    const { TFL_RETRIES, TFL_BACKOFF_START, POLL_ERROR_BACKOFF_MAX } = this.settings;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#fetchOnce(signal);
      } catch (error) {
        if (!(error instanceof TflError) || error.kind !== 'passing' || attempt > TFL_RETRIES) throw error;
        this.logger.debug({ attempt }, `${error.message}; trying again`);
        await pause(
          Math.max(backoffMs(attempt, TFL_BACKOFF_START, POLL_ERROR_BACKOFF_MAX), this.waitMs),
          signal,
        );
        signal.throwIfAborted();
      }
    }
  }

  async #fetchOnce(signal: AbortSignal): Promise<Board> {
    this.#holdOff(minGapMs(this.settings));
    const answer = await request(this.settings, signal);
    this.#holdOff(retryAfterMs(answer.headers));
    checkStatus(answer);
    const board = this.#read(answer);
    if (this.settings.POLL_INTERVAL_SEC > 0) this.#holdOff(cachedForMs(answer.headers));
    return board;
  }

  #read(answer: Answer): Board {
    const url = boardUrl(this.settings);
    const digest = hash('blake2b512', answer.body);
    const seen = this.#recent.get(digest);
    if (seen) return { ...seen, url, records: () => parseBoard(textOf(answer)).records };

    const { records, ...outline } = parseBoard(textOf(answer));
    this.#recent.set(digest, outline);
    return { ...outline, url, records: () => records };
  }

  #holdOff(durationMs: number): void {
    this.#notBeforeMs = Math.max(this.#notBeforeMs, performance.now() + durationMs);
  }
}
