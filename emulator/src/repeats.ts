const MAX_KEYS = 1000;
const WARNING_QUIET_MS = 60_000;

/** Keeps trouble that comes again and again from filling the log. */
export class Repeats {
  readonly #toldAtMs = new Map<string, number>();

  constructor(
    private readonly quietMs: number,
    private readonly nowMs: () => number = () => performance.now(),
  ) {}

  /** True the first time that a key comes, and again whenever `quietMs` have passed since it was last true. */
  isWorthTelling(key: string): boolean {
    const nowMs = this.nowMs();
    if (nowMs - (this.#toldAtMs.get(key) ?? -Infinity) < this.quietMs) return false;
    this.#toldAtMs.delete(key);
    this.#toldAtMs.set(key, nowMs);
    if (this.#toldAtMs.size > MAX_KEYS) this.#toldAtMs.delete(this.#toldAtMs.keys().next().value as string);
    return true;
  }
}

/** Passes each message on at most once a minute. */
export function withoutRepeats(tell: (message: string) => void): (message: string) => void {
  const repeats = new Repeats(WARNING_QUIET_MS);
  return (message) => {
    if (repeats.isWorthTelling(message)) tell(message);
  };
}
