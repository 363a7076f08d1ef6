// A clock field is passed over without a parse, so this admits nothing but valid JSON.

import {
  BACKSLASH,
  CLOSE_BRACE,
  COLON,
  COMMA,
  isSpace,
  MINUS,
  NINE,
  OPEN_BRACE,
  QUOTE,
  SPACE,
  TILDE,
  ZERO,
} from '../tfl/json-bytes.ts';

export const NOT_PLAIN = -1;

/** Passes a whole number, a plain string or an object of plain strings, and the white space around it. */
export function pastPlainValue(buffer: Buffer, from: number): number {
  let at = pastSpace(buffer, from);
  if (buffer[at] === QUOTE) return pastPlainString(buffer, at);
  if (buffer[at] !== OPEN_BRACE) return pastWholeNumber(buffer, at);
  do {
    at = pastPlainString(buffer, at + 1);
    if (at === NOT_PLAIN || buffer[at] !== COLON) return NOT_PLAIN;
    at = pastPlainString(buffer, at + 1);
    if (at === NOT_PLAIN) return NOT_PLAIN;
  } while (buffer[at] === COMMA);
  return buffer[at] === CLOSE_BRACE ? pastSpace(buffer, at + 1) : NOT_PLAIN;
}

/** It has only printable ASCII, and no escape. */
function pastPlainString(buffer: Buffer, from: number): number {
  const opening = buffer[from] === QUOTE ? from : pastSpace(buffer, from);
  if (buffer[opening] !== QUOTE) return NOT_PLAIN;
  for (let at = opening + 1; at < buffer.length; at++) {
    const byte = buffer[at] as number;
    if (byte === QUOTE) return (buffer[at + 1] as number) > SPACE ? at + 1 : pastSpace(buffer, at + 1);
    if (byte < SPACE || byte > TILDE || byte === BACKSLASH) break;
  }
  return NOT_PLAIN;
}

function pastWholeNumber(buffer: Buffer, from: number): number {
  const first = buffer[from] === MINUS ? from + 1 : from;
  let at = first;
  while (isDigit(buffer[at])) at++;
  const hasLeadingZero = buffer[first] === ZERO && at > first + 1;
  return at === first || hasLeadingZero ? NOT_PLAIN : pastSpace(buffer, at);
}

function isDigit(byte = 0): boolean {
  return byte >= ZERO && byte <= NINE;
}

function pastSpace(buffer: Buffer, from: number): number {
  let at = from;
  while (isSpace(buffer[at])) at++;
  return at;
}
