const TIME = { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' } as const;
const DAY = { day: 'numeric', month: 'short' } as const;
const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const DURATION_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

export const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

export function number(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function bytes(sizeBytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(sizeBytes, 1)) / 3), BYTE_UNITS.length - 1);
  return `${number(sizeBytes / 1000 ** power)} ${BYTE_UNITS[power]}`;
}

/** Its two largest units, as in `1 d 2 h`. */
export function duration(durationMs: number): string {
  let restSec = Math.round(durationMs / 1000);
  const parts = DURATION_UNITS.flatMap(([unit, unitSec]) => {
    const count = Math.floor(restSec / unitSec);
    restSec -= count * unitSec;
    return count > 0 ? [`${number(count)} ${unit}`] : [];
  });
  return parts.slice(0, 2).join(' ') || `${Math.max(0, durationMs)} ms`;
}

/** Local time, with the day unless that is today. */
export function time(at: number | string): string {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString('en-GB', isToday ? TIME : { ...DAY, ...TIME });
}

export function offsetRange({
  firstOffset,
  lastOffset,
}: {
  firstOffset: number;
  lastOffset: number;
}): string {
  return firstOffset === lastOffset ? `${firstOffset}` : `${firstOffset}–${lastOffset}`;
}

export const PROTOCOL_NAMES = { rest: 'REST', kafka: 'Kafka' };

export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

export function textOfBase64(base64: string): string {
  return new TextDecoder().decode(fromBase64(base64));
}
