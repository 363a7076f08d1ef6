import type { Logger } from './logger.ts';

const REPEAT_AFTER_MS = 10 * 60_000;

/** Trouble that goes on is a warning when it starts and every ten minutes, and a debug line in between. */
export class RepeatedWarnings {
  readonly #warnedAtMs = new Map<string, number>();

  constructor(private readonly logger: Logger) {}

  /** Each subject is remembered, so take them from a small set. */
  warn(subject: string, message: string, fields: object = {}): void {
    const lastMs = this.#warnedAtMs.get(subject) ?? Number.NEGATIVE_INFINITY;
    const isDue = performance.now() - lastMs >= REPEAT_AFTER_MS;
    if (isDue) this.#warnedAtMs.set(subject, performance.now());
    this.logger[isDue ? 'warn' : 'debug'](fields, message);
  }

  /** The trouble is over, so its return will be news. */
  forget(subject: string): void {
    this.#warnedAtMs.delete(subject);
  }
}
