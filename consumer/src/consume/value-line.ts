import { isUtf8 } from 'node:buffer';
import { terminalJson } from '@headway/common';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it looks for
const CONTROLS = /[\u0000-\u001f]/;
const LINE_FEED = Buffer.from('\n');

/** A value as one line that a terminal shows as text. JSON keeps its meaning; other text with controls is quoted. */
export function valueLine(value: Buffer | null): string {
  const text = value?.toString() ?? '';
  // Decoding puts U+FFFD in the place of bytes that are not UTF-8.
  if (value && text.includes('\ufffd') && !isUtf8(value))
    return JSON.stringify({ valueBase64: value.toString('base64') });
  if (!CONTROLS.test(text)) return terminalJson(text);
  return terminalJson(isJson(text) ? text.replace(/[\t\r\n]+/g, ' ') : JSON.stringify(text));
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Each value as `valueLine` gives it, and a line feed. Most need no decoding, and are only copied. */
export function valueLines(messages: { value: Buffer | null }[]): Buffer {
  const pieces: Buffer[] = [];
  for (const { value } of messages) {
    pieces.push(value && isPrintableAscii(value) ? value : Buffer.from(valueLine(value)), LINE_FEED);
  }
  return Buffer.concat(pieces);
}

function isPrintableAscii(bytes: Buffer): boolean {
  for (let at = 0, end = bytes.length; at < end; at++) {
    const byte = bytes[at] as number;
    if (byte < 0x20 || byte > 0x7e) return false;
  }
  return true;
}
