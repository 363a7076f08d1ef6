import { hash } from 'node:crypto';
import type { Logger, Settings } from '@headway/common';
import { LRUCache } from 'lru-cache';
import { backoffMs, pause } from '../backoff.ts';
import type { Row } from '../changes/row.ts';
import { type ParsedBoard, parseBoard } from './board.ts';
import { TflError } from './error.ts';
import { cachedForMs, minGapMs, retryAfterMs } from './pace.ts';
import { type Answer, boardUrl, checkStatus, request, unpack } from './request.ts';
import { Shortcut } from './shortcut.ts';

type Outline = Omit<ParsedBoard, 'rows'>;

export interface Board extends Outline {
  url: string;
  /** A function, because the rows of a repeated board are seldom wanted, and parsing is most of the work. */
  rows(): Row[];
}

/** Fetches boards, with retries, no faster than TfL allows. */
export class TflClient {
  readonly #recent = new LRUCache<string, Outline>({ max: 8 });
  readonly #shortcut = new Shortcut();
  #notBeforeMs = 0;

  constructor(
    private readonly settings: Settings,
    private readonly logger: Logger,
    /** If TfL asks for a longer wait, the fetch fails, so that the caller can say why nothing happens. */
    private readonly patienceMs = 60_000,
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
        if (this.waitMs > this.patienceMs) throw error;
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
    if (seen) return { ...seen, url, rows: () => this.#parse(answer).rows };

    const { rows, ...outline } = this.#parse(answer);
    this.#recent.set(digest, outline);
    return { ...outline, url, rows: () => rows };
  }

  #parse(answer: Answer): ParsedBoard {
    return parseBoard(unpack(answer), this.#shortcut);
  }

  #holdOff(durationMs: number): void {
    this.#notBeforeMs = Math.max(this.#notBeforeMs, performance.now() + durationMs);
  }
}
