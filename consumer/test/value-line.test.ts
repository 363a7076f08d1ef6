import fc from 'fast-check';
import { expect, it } from 'vitest';
import { valueLine } from '../src/index.ts';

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
