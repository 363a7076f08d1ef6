import { instantMs, type Prediction } from '@headway/common';

export const STALE_AFTER_MS = 180_000;

/** TfL's time of the change that a message tells of. A removal keeps its row's old `timestamp`. */
export function currentAtMs(message: Prediction): number | undefined {
  return instantMs(message.removedAt ?? message.timestamp);
}

export function duration(durationMs: number): string {
  const seconds = Math.floor(durationMs / 1000);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
