import type { Settings } from '@headway/common';
import { LRUCache } from 'lru-cache';

/** What is kept of the last fresh board. */
export interface LastBoard {
  url: string;
  clockMs: number;
  /** When it was polled, and when the one before it was, by our own clock. */
  polledAtMs: number;
  previousPolledAtMs: number;
  /** Published keys that it lacked, each with the clock of the first board that did. */
  missing: [predictionKey: string, sinceClockMs: number][];
}

/** The steps of publishing a board. They are journalled, and replaying them rebuilds the cache. */
export type Step =
  | { began: LastBoard }
  | { sending: { predictionKey: string; kept: string }[] }
  | { acknowledged: [predictionKey: string, fingerprint: string | null][] }
  | { finished: true };

/** What the stream holds, as far as we know. */
export class Cache {
  /** The last value sent for each key that the stream may hold. A removal repeats it. */
  readonly values = new Map<string, string>();
  /** Only for the keys that we are sure of: not in doubt, expired or evicted. */
  readonly fingerprints: LRUCache<string, string>;
  lastBoard: LastBoard | undefined;
  /** Whether all of the last board's changes were acknowledged. */
  isFinished = true;
  /** The time by which entries age. The caller moves it, which keeps this folder free of clocks. */
  nowMs = Date.now();

  constructor(settings: Settings) {
    this.fingerprints = new LRUCache({
      // Unlike `max`, this reserves no memory up front.
      maxSize: settings.DEDUP_MAX_IDS,
      sizeCalculation: () => 1,
      ttl: Math.ceil(settings.DEDUP_TTL_SEC * 1000),
      updateAgeOnGet: true,
      ttlResolution: 0,
      perf: { now: () => this.nowMs },
    });
  }

  apply(step: Step): void {
    if ('began' in step) {
      this.lastBoard = step.began;
      this.isFinished = false;
    } else if ('sending' in step) {
      for (const { predictionKey, kept } of step.sending) {
        this.values.set(predictionKey, kept);
        this.fingerprints.delete(predictionKey);
      }
    } else if ('acknowledged' in step) {
      for (const [predictionKey, fingerprint] of step.acknowledged) {
        if (fingerprint) this.fingerprints.set(predictionKey, fingerprint);
        else this.values.delete(predictionKey);
      }
    } else {
      this.isFinished = true;
    }
  }

  clear(): void {
    this.values.clear();
    this.fingerprints.clear();
    this.lastBoard = undefined;
    this.isFinished = true;
  }
}
