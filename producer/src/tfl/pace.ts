import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback, type Settings } from '@headway/common';

// However wrong a header is, it cannot stop the polling for longer than this.
const MAX_CACHED_SEC = 120;
const MAX_RETRY_AFTER_SEC = 900;

/** The least time between two calls that keeps within TfL's allowance for a minute. */
export function minGapMs({ TFL_BASE_URL, TFL_APP_KEY }: Settings): number {
  const callsPerMinute = TFL_APP_KEY ? 500 : 50;
  return isLoopback(TFL_BASE_URL) ? 0 : 60_000 / (callsPerMinute - 1);
}

/** How long TfL's cache will go on giving this answer. It is a shared cache, so `s-maxage` comes first. */
export function cachedForMs(headers: IncomingHttpHeaders): number {
  const control = headers['cache-control'] ?? '';
  const lifetime = /\bs-maxage=(\d+)/i.exec(control) ?? /\bmax-age=(\d+)/i.exec(control);
  if (!lifetime || /\bno-(cache|store)\b/i.test(control)) return 0;
  return boundedMs(Number(lifetime[1]) - (Number(headers.age) || 0), MAX_CACHED_SEC);
}

/** `Retry-After` is a number of seconds or a date. */
export function retryAfterMs({ 'retry-after': value = '0' }: IncomingHttpHeaders): number {
  const seconds = Number.isNaN(Number(value)) ? (Date.parse(value) - Date.now()) / 1000 : Number(value);
  return boundedMs(seconds || 0, MAX_RETRY_AFTER_SEC);
}

function boundedMs(seconds: number, maxSeconds: number): number {
  return Math.min(Math.max(seconds, 0), maxSeconds) * 1000;
}
