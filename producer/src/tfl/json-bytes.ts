// Rows stay bytes for as long as they can. In UTF-8, none of these is ever a part of another character.

export const SPACE = 0x20;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const MINUS = 0x2d;
export const ZERO = 0x30;
export const NINE = 0x39;
export const COLON = 0x3a;
export const BACKSLASH = 0x5c;
export const OPEN_BRACKET = 0x5b;
export const CLOSE_BRACKET = 0x5d;
export const LETTER_D = 0x64;
export const LETTER_I = 0x69;
export const OPEN_BRACE = 0x7b;
export const CLOSE_BRACE = 0x7d;
export const TILDE = 0x7e;

/** The bytes of `buffer` from `start` up to `end`. It is much cheaper to make than a Buffer of its own. */
export interface Span {
  buffer: Buffer;
  /** Of the whole buffer. */
  view: DataView;
  start: number;
  end: number;
}

export function spanOf(buffer: Buffer): Span {
  const view = new DataView(buffer.buffer, buffer.byteOffset, buffer.length);
  return { buffer, view, start: 0, end: buffer.length };
}

export function textOf({ buffer, start, end }: Span): string {
  return buffer.toString('utf8', start, end);
}

export function isSpace(byte: number | undefined): boolean {
  return byte === SPACE || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

/**
 * Compares eight bytes at a time, as numbers. For so few, that is quicker than a call to `Buffer.compare`.
 * Only zero and minus zero are equal with different bytes, and valid JSON has no zero byte.
 */
export function isSameJson(
  a: DataView,
  aStart: number,
  b: DataView,
  bStart: number,
  length: number,
): boolean {
  let at = 0;
  for (; at + 8 <= length; at += 8)
    if (a.getFloat64(aStart + at, true) !== b.getFloat64(bStart + at, true)) break;
  for (; at < length; at++) if (a.getUint8(aStart + at) !== b.getUint8(bStart + at)) return false;
  return true;
}
