import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseBoard } from '../src/tfl/board.ts';
import { Shortcut } from '../src/tfl/shortcut.ts';
import { bus, START_MS } from './support/records.ts';

const good = JSON.stringify(bus('a'));
const parse = (body) => parseBoard(Buffer.from(body), new Shortcut());

describe('a board', () => {
  test.each([
    ['null', 'null'],
    ['a string', '"bus"'],
    ['a list', '[1]'],
    ['without an identity', '{"towards":"x"}'],
    ['with an object for an id', '{"id":{}}'],
    ['with an id too long for a key', JSON.stringify(bus('b', { id: 'x'.repeat(257) }))],
    ['too large for a message', JSON.stringify(bus('b', { timing: { sent: 'x'.repeat(2e6) } }))],
    ['nested without end', `{"id":"1","x":${'['.repeat(50_000)}${']'.repeat(50_000)}}`],
  ])('loses only the row that is %s', (_, bad) => {
    expect(parse(`[${good},${bad},${good}]`)).toMatchObject({ fetched: 3, skipped: 1, rows: { length: 2 } });
  });

  test('keeps rows whose times are placeholders, and takes its clock from the others', () => {
    const odd = ['0001-01-01T00:00:00', '0001-01-01T00:00:00Z', '', null].map((timestamp) =>
      bus('b', { timestamp, expectedArrival: timestamp }),
    );
    expect(parse(JSON.stringify([...odd, bus('a')]))).toMatchObject({ skipped: 0, clockMs: START_MS });
  });

  test('is the same with a byte order mark, indents and CRLF', () => {
    const saved = `\ufeff${JSON.stringify([bus('a')], null, 2).replaceAll('\n', '\r\n')}\r\n`;
    expect(parse(saved).rows[0].json).toBe(good);
  });

  test.each([
    ['', /nothing/],
    [' <html>', /an HTML page/],
    ['"Down"', /a JSON string/],
    ['{"message":"x"}', /a JSON object/],
    [`[${good}`, /not valid JSON/],
    [`[${good},]`, /not valid JSON/],
    [`[${good}] and more`, /not valid JSON/],
    [Buffer.from(JSON.stringify([bus('é')]), 'latin1'), /UTF-8/],
    ['[{"id":"1"}]', /valid timestamp/],
  ])('is refused with the cause (%#)', (body, cause) => {
    expect(() => parse(body)).toThrow(cause);
  });
});

test('the shortcut never disagrees with the ordinary parser, even on damaged text', () => {
  const awkward = [
    '"',
    '\\',
    '},{',
    ',"timestamp":"x"',
    ']',
    '\n',
    'é',
    '’',
    '0',
    '-',
    ':',
    ',',
    '{}',
    '\u2028',
  ];
  const text = fc.array(fc.constantFrom(...awkward), { maxLength: 3 }).map((parts) => parts.join(''));
  const edit = fc.record({ at: fc.nat(), cut: fc.nat(2), put: text });
  const outcome = (body, shortcut) => {
    try {
      const { rows, ...outline } = parseBoard(Buffer.from(body), shortcut);
      return {
        ...outline,
        rows: rows.map(({ json, summary }) => [JSON.parse(json), summary, /\n/.test(json)]),
      };
    } catch (error) {
      return error.message;
    }
  };
  const property = fc.property(
    fc.array(text, { minLength: 1, maxLength: 3 }),
    edit,
    (texts, { at, cut, put }) => {
      const shortcut = new Shortcut();
      const whole = JSON.stringify(texts.map((towards, index) => bus(`${index}`, { towards })));
      const isUsual = !texts.some((towards) => towards.includes('},{'));
      expect(shortcut.read(Buffer.from(whole))?.length).toBe(isUsual ? texts.length : undefined);
      const damaged = whole.slice(0, at % whole.length) + put + whole.slice((at % whole.length) + cut);
      expect(outcome(damaged, shortcut)).toEqual(outcome(damaged));
    },
  );
  fc.assert(property, { seed: Number(process.env.SEED ?? 7), numRuns: 1500 });
});
