import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jsonLine } from '../src/consume/json-line.ts';
import { parseJsonLine } from '../src/put/json-line.ts';
import { readLines } from '../src/put/lines.ts';

async function linesIn(chunks) {
  const found = [];
  for await (const lines of readLines(Readable.from(chunks))) {
    for (const { number, bytes } of lines) found.push([number, bytes.toString()]);
  }
  return found;
}

const parse = (text) => parseJsonLine({ number: 7, bytes: Buffer.from(text) }, null);

describe('lines', () => {
  test('are the same however the file was saved, and wherever its chunks are cut', () => {
    const text = fc.array(fc.constantFrom('a', ' ', '\t', 'é', '🚌', '"')).map((parts) => parts.join(''));
    const saving = fc.record({
      start: fc.constantFrom('', '\ufeff'),
      lineEnd: fc.constantFrom('\n', '\r\n'),
      hasLastEnd: fc.boolean(),
      chunkBytes: fc.integer({ min: 1, max: 40 }),
    });
    return fc.assert(
      fc.asyncProperty(fc.array(text), saving, async (lines, { start, lineEnd, hasLastEnd, chunkBytes }) => {
        const file = Buffer.from(start + lines.join(lineEnd) + (hasLastEnd ? lineEnd : ''));
        const chunks = [];
        for (let at = 0; at < file.length; at += chunkBytes) chunks.push(file.subarray(at, at + chunkBytes));
        const numbered = lines.map((line, index) => [index + 1, line]);
        expect(await linesIn(chunks)).toEqual(numbered.filter(([, line]) => line.trim()));
      }),
      { seed: 1 },
    );
  });

  test.each([
    ['Windows-1252', Buffer.from('ok\n\ncafé\n', 'latin1'), /^Line 3 is not UTF-8/],
    ['UTF-16', Buffer.from('\ufeffok\n', 'utf16le'), /^Line 1 is not UTF-8/],
    ['UTF-16 without a mark', Buffer.from('ok\n', 'utf16le'), /^Line 1 is not UTF-8/],
    ['CR line ends', Buffer.from('a\rb\r'), /^Line 1 has a carriage return/],
  ])('in %s are refused by number', async (_, file, message) => {
    await expect(linesIn([file])).rejects.toThrow(message);
  });

  test('that never end are refused', async () => {
    function* endless() {
      yield Buffer.from('first\n');
      for (;;) yield Buffer.alloc(65_536, 'x');
    }
    await expect(linesIn(endless())).rejects.toThrow('Line 2 is longer than 8 MiB');
  });
});

describe('a JSON line', () => {
  test('gives back whatever message consume printed', () => {
    const bytes = fc.oneof(fc.uint8Array(), fc.string({ unit: 'binary' })).map((data) => Buffer.from(data));
    const message = fc.record({
      partition: fc.nat(),
      timestamp: fc.integer({ min: 1, max: 2 ** 44 }),
      key: fc.option(bytes),
      headers: fc.array(fc.tuple(fc.string(), bytes).map(([name, value]) => ({ [name]: value }))),
      value: fc.option(bytes),
    });
    fc.assert(
      fc.property(message, (sent) => {
        expect(parse(jsonLine({ ...sent, offset: 5 }))).toEqual(sent);
      }),
      { seed: 1 },
    );
  });

  test.each([
    ['{"value":"a"', 'is not JSON'],
    ['["a"]', 'must be like {"key":"k","value":"text"}'],
    ['{"key":"k"}', 'must have either "value" or "valueBase64"'],
    ['{"value":"a","valueBase64":"YQ=="}', 'must have either "value" or "valueBase64"'],
    ['{"value":"a","key":"k","keyBase64":"YQ=="}', 'must not have both "key" and "keyBase64"'],
    ['{"value":"a","Key":"k"}', 'has the unknown field "Key"'],
    ['{"value":{"id":1}}', 'has a field "value" that must be a string'],
    ['{"value":"\\ud83d"}', 'has a field "value" that has half a surrogate pair'],
    ['{"valueBase64":"a b"}', 'has a field "valueBase64" that must be base64'],
    ['{"value":"a","timestamp":"2026-03-01"}', 'has a field "timestamp" that must be a whole number'],
    ['{"value":"a","timestamp":1798700000}', 'has a "timestamp" that looks like seconds'],
    ['{"value":"a","partition":-1}', 'has a field "partition" that must be a whole number'],
    ['{"value":"a","headers":{"a":"b"}}', 'has a field "headers" that must be a list'],
    ['{"value":"a","headers":[{"a":"b"}]}', 'has a field "headers.0'],
  ])('%s is refused', (text, problem) => {
    expect(() => parse(text)).toThrow(`Line 7 ${problem}`);
  });
});
