const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

export function number(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 });
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** As in `a, b and c`. */
export function listed(items: string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}

export function bytes(sizeBytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(sizeBytes, 1)) / 3), BYTE_UNITS.length - 1);
  return `${number(sizeBytes / 1000 ** power)} ${BYTE_UNITS[power]}`;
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

export function toBase64(content: Uint8Array): string {
  return btoa(Array.from(content, (byte) => String.fromCharCode(byte)).join(''));
}

export function textOfBase64(base64: string): string {
  return new TextDecoder().decode(fromBase64(base64));
}
