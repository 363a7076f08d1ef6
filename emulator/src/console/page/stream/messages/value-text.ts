const HEX_LINE_BYTES = 8;
/** Deeper values are indented no further, so that the text grows no faster than the value. */
const MAX_INDENT = 20;
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"\s*:?|\{\s*}|\[\s*]|[{}[\],]|[^\s{}[\],"]+/g;

export interface Token {
  text: string;
  kind?: 'name' | 'string' | 'literal';
}

/** Nothing if it is not JSON. It is laid out from its own text, since parsing would round large numbers. */
export function jsonTokens(text: string): Token[] | undefined {
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  return Array.from(text.matchAll(JSON_TOKEN), ([token]): Token => {
    if (token === ',') return { text: `,${newLine()}` };
    if (token === '{' || token === '[') {
      depth++;
      return { text: token + newLine() };
    }
    if (token === '}' || token === ']') {
      depth--;
      return { text: newLine() + token };
    }
    if (token.endsWith(':')) return { text: `${token.slice(0, -1).trimEnd()}: `, kind: 'name' };
    return token.startsWith('"')
      ? { text: token.trimEnd(), kind: 'string' }
      : { text: token.replace(/\s/g, ''), kind: 'literal' };
  });
}

export function hexDump(bytes: Uint8Array): string {
  const hex = (value: number, digits: number) => value.toString(16).padStart(digits, '0');
  const character = (byte: number) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.');
  return Array.from({ length: Math.ceil(bytes.length / HEX_LINE_BYTES) }, (_, line) => {
    const start = line * HEX_LINE_BYTES;
    const row = [...bytes.subarray(start, start + HEX_LINE_BYTES)];
    const digits = row.map((byte) => hex(byte, 2)).join(' ');
    return `${hex(start, 6)}  ${digits.padEnd(3 * HEX_LINE_BYTES)} ${row.map(character).join('')}`;
  }).join('\n');
}
