const FIRST_MS = Date.parse('0001-01-01T00:00:00Z');
const LAST_MS = Date.parse('9999-12-31T23:59:59.999Z');

/** A Kafka client can stamp a message with any number, but RFC 3339 has only four-digit years. */
export function rfc3339(timeMs: number): string {
  return new Date(Math.min(Math.max(timeMs, FIRST_MS), LAST_MS)).toISOString();
}

/** `rfc3339` for a run of messages, most of which share their neighbour's time. */
export function rfc3339Run(): (timeMs: number) => string {
  let last = { timeMs: Number.NaN, text: '' };
  return (timeMs) => {
    if (timeMs !== last.timeMs) last = { timeMs, text: rfc3339(timeMs) };
    return last.text;
  };
}
