// Every time on the page is in the browser's zone, and every duration has its units.
import { number } from './format.ts';

const CLOCK = { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' } as const;
const WITH_ZONE = { ...CLOCK, timeZoneName: 'short' } as const;
const DAY = { day: 'numeric', month: 'short' } as const;
const formatter = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat('en-GB', options);
const FORMATS = {
  bare: formatter(CLOCK),
  today: formatter(WITH_ZONE),
  thisYear: formatter({ ...DAY, ...WITH_ZONE }),
  full: formatter({ year: 'numeric', ...DAY, ...WITH_ZONE }),
  exact: formatter({ year: 'numeric', ...DAY, ...WITH_ZONE, fractionalSecondDigits: 3 }),
};

export const ZONE = FORMATS.bare.resolvedOptions().timeZone;

/** Unless told, it leaves out as much of the date as it shares with today. */
export function time(at: number | string, format?: keyof typeof FORMATS): string {
  const [date, today] = [new Date(at), new Date()];
  // A Kafka client can send any number as a timestamp.
  if (Number.isNaN(date.getTime())) return String(at);
  if (format) return FORMATS[format].format(date);
  if (date.toDateString() === today.toDateString()) return FORMATS.today.format(date);
  return FORMATS[date.getFullYear() === today.getFullYear() ? 'thisYear' : 'full'].format(date);
}

export const HOUR_MS = 3_600_000;

const UNITS = [
  { name: 'd', ms: 24 * HOUR_MS, spellings: /^d(ays?)?$/ },
  { name: 'h', ms: HOUR_MS, spellings: /^h(rs?|ours?)?$/ },
  { name: 'min', ms: 60_000, spellings: /^m(ins?|inutes?)?$/ },
  { name: 's', ms: 1000, spellings: /^s(ecs?|econds?)?$/ },
  { name: 'ms', ms: 1, spellings: /^(ms|milliseconds?)$/ },
];
const TERM = /((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\s*([a-z]+)\s*/gy;

/** As in `1 d 2 h 5 s`, which `parseDuration` reads back. */
export function exactDuration(durationMs: number, maxUnits = Infinity): string {
  let restMs = durationMs;
  const parts = UNITS.flatMap(({ name, ms }) => {
    const count = Math.floor(restMs / ms);
    restMs -= count * ms;
    return count > 0 ? [`${number(count)} ${name}`] : [];
  });
  return parts.slice(0, maxUnits).join(' ') || '0 s';
}

/** Its two largest units, to the second. */
export function duration(durationMs: number): string {
  return exactDuration(durationMs < 1000 ? Math.max(0, durationMs) : Math.round(durationMs / 1000) * 1000, 2);
}

/** In milliseconds. Nothing unless every number has a unit and nothing is left over, since a guess can wipe a stream. */
export function parseDuration(text: string): number | undefined {
  const typed = text.trim().toLowerCase();
  let durationMs = 0;
  let length = 0;
  for (const [term, count = '', unit = ''] of typed.matchAll(TERM)) {
    const unitMs = UNITS.find(({ spellings }) => spellings.test(unit))?.ms;
    if (unitMs === undefined) return undefined;
    durationMs += Number(count.replaceAll(',', '')) * unitMs;
    length += term.length;
  }
  return length > 0 && length === typed.length ? Math.round(durationMs) : undefined;
}
