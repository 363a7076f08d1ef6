import type { Logger, Prediction, Settings } from '@headway/common';
import type { Change } from '../changes/change.ts';
import type { Outcome } from '../pipeline.ts';
import type { Board } from '../tfl/client.ts';
import type { Metrics } from './metrics.ts';

const PROGRESS_EVERY_MS = 5000;
const REPEAT_WARNING_AFTER_MS = 10 * 60_000;

/** `fetched` is `published` + `deduped` + `skipped`. Removals are counted apart. */
export interface PollReport extends Outcome, Board {
  iter: number;
  deduped: number;
  /** In seconds. */
  elapsed: number;
  /** The board's usable rows, parsed on demand. */
  records(): Prediction[];
}

/** Tells the log and the metrics what the producer does. */
export class Watch {
  readonly #warnedAtMs = new Map<string, number>();
  #metrics: Metrics | undefined;
  #progressAtMs: number | undefined;
  #failures = 0;

  constructor(
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {}

  async start(): Promise<void> {
    if (this.settings.METRICS_PORT === undefined) return;
    const { serveMetrics } = await import('./metrics.ts');
    this.#metrics = await serveMetrics(this.settings);
    this.logger.info({ url: this.#metrics.url }, `Serving /metrics and /healthz at ${this.#metrics.url}`);
  }

  delivered(landed: Change[], sent: number, total: number): void {
    this.#metrics?.delivered(landed);
    this.#progressAtMs ??= performance.now();
    if (sent === total || performance.now() - this.#progressAtMs < PROGRESS_EVERY_MS) return;
    this.#progressAtMs = performance.now();
    this.logger.info({ sent, total }, `Sent ${sent} of ${total} messages`);
  }

  polled(iter: number, board: Board, outcome: Outcome, elapsedMs: number): PollReport {
    const { fetched, skipped } = board;
    const { verdict, published, removed } = outcome;
    const deduped = fetched - skipped - published;
    const elapsed = Math.round(elapsedMs) / 1000;
    const figures = { iter, fetched, published, deduped, removed, elapsed, skipped, verdict };
    const records = () => board.rows().map(({ json }) => JSON.parse(json));
    const report = { ...board, ...outcome, ...figures, records };
    this.#progressAtMs = undefined;
    this.#metrics?.polled(report);
    this.#remarkOn(report);
    this.logger.info(
      figures,
      `[POLL] iter=${iter} fetched=${fetched} published=${published} deduped=${deduped} removed=${removed} ` +
        `elapsed=${elapsed.toFixed(2)}s${skipped ? ` skipped=${skipped}` : ''}${outcome.graceKeys ? '' : ` (${verdict})`}`,
    );
    return report;
  }

  failed(error: Error, failures: number, waitMs: number): void {
    this.#failures = failures;
    this.#progressAtMs = undefined;
    this.#metrics?.failed(error);
    const cause = `${error.name} ${'kind' in error ? error.kind : ''}`;
    const retryInSec = Math.ceil(waitMs / 1000);
    // The start of an outage is always news. After that, a line every so often shows that it goes on.
    if (failures === 1) this.#warnedAtMs.delete(cause);
    const message = `Poll failed (${failures} in a row, backing off ${retryInSec} s): ${error.message}`;
    this.#warnSparingly(cause, message, { failures, retryInSec });
  }

  stopped(unconfirmed: number): void {
    const advice = unconfirmed > 0 ? ' The next start will make up for them.' : '';
    this.logger[advice ? 'warn' : 'info'](
      { unconfirmed },
      `Stopped with ${unconfirmed} messages unconfirmed.${advice}`,
    );
  }

  async close(): Promise<void> {
    await this.#metrics?.close();
  }

  #remarkOn({ verdict, clockMs = 0, fetched, skipped }: PollReport): void {
    const { DEDUP_MAX_IDS } = this.settings;
    if (this.#failures > 0) this.logger.info(`Working again after ${this.#failures} failed poll(s)`);
    this.#failures = 0;
    if (verdict === 'reset') {
      const clock = new Date(clockMs).toISOString();
      this.logger.warn(
        `Took a new clock, ${clock}: the source's URL changed, or its boards went back in time`,
      );
    }
    if (verdict === 'empty')
      this.#warnSparingly('empty', 'TfL sent an empty board. Nothing is removed for it.');
    if (skipped > 0) {
      this.#warnSparingly(
        'skipped',
        `Skipped ${skipped} row(s): not a record, without an identity, or too large`,
      );
    }
    if (fetched - skipped > DEDUP_MAX_IDS) {
      this.#warnSparingly(
        'cache',
        `The cache is too small: the board has ${fetched - skipped} rows and DEDUP_MAX_IDS is ${DEDUP_MAX_IDS}. ` +
          'The rows that do not fit are published on every fresh board.',
      );
    }
  }

  #warnSparingly(subject: string, message: string, fields: object = {}): void {
    const lastMs = this.#warnedAtMs.get(subject) ?? Number.NEGATIVE_INFINITY;
    const isDue = performance.now() - lastMs >= REPEAT_WARNING_AFTER_MS;
    if (isDue) this.#warnedAtMs.set(subject, performance.now());
    this.logger[isDue ? 'warn' : 'debug'](fields, message);
  }
}
