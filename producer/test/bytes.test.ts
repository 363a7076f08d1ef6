import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findFields } from '../src/changes/fields.ts';
import { NOT_PLAIN, pastPlainValue } from '../src/changes/plain-value.ts';
import { RowStore } from '../src/changes/row-store.ts';
import { isSameJson, spanOf, textOf } from '../src/tfl/json-bytes.ts';

const seed = Number(process.env.SEED ?? 7);
const rowOf = (text) => ({ ...spanOf(Buffer.from(text)), storage: 'outside' });

test('the store keeps every row that is kept or newly lent, whatever comes and goes around it', () => {
  const step = fc.record({
    action: fc.constantFrom('lend', 'lend', 'keep new', 'keep lent', 'release', 'sweep'),
    length: fc.constantFrom(2, 17, 18, 900, 910, 960, 99_000),
    pick: fc.nat(),
  });
  const property = fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
    const store = new RowStore();
    const texts = new Map();
    const [lent, kept] = [[], []];
    for (const [number, { action, length, pick }] of steps.entries()) {
      const text = `${number} `.repeat(length).slice(0, length);
      const row = rowOf(text);
      const source = row.buffer;
      texts.set(row, text);
      const move = (from, to, how) => {
        for (const chosen of from.splice(pick % from.length, 1)) {
          store[how](chosen);
          to.push(chosen);
        }
      };
      if (action === 'lend') move([row], lent, 'lend');
      else if (action === 'keep new') move([row], kept, 'keep');
      else if (action === 'keep lent') move(lent, kept, 'keep');
      else if (action === 'release') move(kept, lent, 'release');
      else {
        store.sweep();
        expect(lent.splice(0).map(textOf).join('')).toBe('');
      }
      source.fill(0);
      expect([...lent, ...kept].every((each) => textOf(each) === texts.get(each))).toBe(true);
    }
  });
  fc.assert(property, { seed, numRuns: 100 });
});

test('the store does not grow while rows only take the place of others', () => {
  const store = new RowStore();
  const pages = new Set();
  let board = [];
  for (let number = 0; number < 50; number++) {
    store.sweep();
    for (const row of board) store.release(row);
    board = Array.from({ length: 1000 }, (_, index) => rowOf('x'.repeat(850 + ((number * index) % 150))));
    for (const row of board) store.keep(row);
    for (const { buffer } of board) pages.add(buffer);
  }
  expect(pages.size).toBeLessThanOrEqual(4);
});

test("the fields that are found are the row's own, as a parser reads them", () => {
  const names = ['a', 'ab', 'timing'];
  const name = fc.constantFrom(...names, 'b', 'a"', 'é', '');
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.dictionary(name, name), fc.constant('","a":{['));
  const property = fc.property(
    fc.dictionary(name, value),
    fc.nat(2),
    fc.boolean(),
    (record, indent, isEscaped) => {
      const json = JSON.stringify(record, null, indent);
      const buffer = Buffer.from(`[ ${isEscaped ? json.replaceAll('"ab":', '"\\u0061b":') : json}]`);
      const found = findFields({ buffer, start: 2, end: buffer.length - 1 }, names);
      const text = (start, end) => buffer.toString('utf8', 2 + start, 2 + end);
      const expected = Object.entries(JSON.parse(json)).filter(([key]) => names.includes(key));
      expect(found.map(({ name, valueStart, end }) => [name, JSON.parse(text(valueStart, end))])).toEqual(
        expected,
      );
      expect(found.flatMap(({ start, end }) => Object.entries(JSON.parse(`{${text(start, end)}}`)))).toEqual(
        expected,
      );
    },
  );
  fc.assert(property, { seed, numRuns: 500 });
});

test('whatever passes as a plain value is valid JSON', () => {
  const part = fc.constantFrom('"a"', '"a":"b"', '{"a":', '"b"}', ...'{}":,-01 \n\\é\0');
  let passed = 0;
  const property = fc.property(fc.array(part, { maxLength: 5 }), (parts) => {
    const buffer = Buffer.from(parts.join(''));
    const end = pastPlainValue(buffer, 0);
    if (end === NOT_PLAIN) return;
    passed++;
    expect(() => JSON.parse(buffer.toString('utf8', 0, end))).not.toThrow();
  });
  fc.assert(property, { seed, numRuns: 20_000 });
  expect(passed).toBeGreaterThan(1000);
});

test('a change to any one byte of JSON is seen', () => {
  const json = Buffer.from('{"towards":"Café 🚌\x7f🚌 and beyond"}');
  const isSame = (other) => isSameJson(spanOf(json).view, 0, spanOf(other).view, 0, json.length);
  expect(isSame(Buffer.from(json))).toBe(true);
  for (const at of json.keys()) {
    for (const bit of [1, 0x80]) {
      const changed = Buffer.from(json);
      changed[at] ^= bit;
      expect(isSame(changed)).toBe(false);
    }
  }
});
