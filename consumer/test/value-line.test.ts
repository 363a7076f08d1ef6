import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { valueLine, valueLines } from '../src/consume/value-line.ts';

const line = (text) => valueLine(Buffer.from(text));

it('prints a one-line value as it is, and a null one as an empty line', () => {
  expect(line('{"stationName": "King’s Cross"}')).toBe('{"stationName": "King’s Cross"}');
  expect(valueLine(null)).toBe('');
});

it('quotes text that would break the line or drive the terminal', () => {
  expect(line('one\ntwo\x1b[2J\x9b')).toBe('"one\\ntwo\\u001b[2J\\u009b"');
});

it('puts any JSON on one line without controls, with the same meaning', () => {
  const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
    const json = JSON.stringify(value, null, '\t');
    expect(line(json)).not.toMatch(/[\p{Cc}\u2028\u2029]/u);
    expect(JSON.parse(line(json))).toEqual(JSON.parse(json));
  });
  fc.assert(property, { seed: 2 });
});

it('gives the same lines for a batch as for each value, and loses no byte', () => {
  const values = fc.array(
    fc
      .oneof(fc.uint8Array(), fc.string(), fc.string({ unit: 'binary-ascii' }))
      .map((each) => Buffer.from(each)),
  );
  const property = fc.property(values, (all) => {
    const lines = String(valueLines(all.map((value) => ({ value })))).split('\n');
    expect(lines).toEqual([...all.map(valueLine), '']);
    for (const [at, value] of all.entries()) {
      if (!isUtf8(value)) expect(JSON.parse(lines[at])).toEqual({ valueBase64: value.toString('base64') });
    }
  });
  fc.assert(property, { seed: 3 });
});
