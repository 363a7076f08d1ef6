// Only speed depends on this file. Most rows are the ones that we hold, with new clock fields, and their
// text shows that for far less than it costs to parse and fingerprint them again.

// A clock field is not parsed, so its pattern admits nothing but valid JSON.
const SPACE = String.raw`[ \t\r\n]*`;
const STRING = String.raw`"[^"\\\0-\x1f]*"`;
const PAIR = `${STRING}:${SPACE}${STRING}${SPACE}`;
const CLOCK_FIELD = [
  `"timestamp":${SPACE}${STRING}`,
  String.raw`"timeToStation":${SPACE}-?(?:0|[1-9]\d*)(?=${SPACE}[,}])`,
  String.raw`"timing":${SPACE}\{${SPACE}${PAIR}(?:,${SPACE}${PAIR})*\}`,
].join('|');
const CLOCK_FIELD_HERE = new RegExp(CLOCK_FIELD, 'y');
/** With nesting, an escape or an odd timestamp, only a parser can tell which fields are the row's own. */
const CLOCK_FIELD_OR_ODDITY = new RegExp(String.raw`(${CLOCK_FIELD})|[{\\]|"timestamp"`, 'g');

/** Where each clock field starts and ends in a row's text, which must be a valid JSON object. */
export function findClockFields(text: string): number[] | undefined {
  const edges: number[] = [];
  CLOCK_FIELD_OR_ODDITY.lastIndex = 1;
  for (let match = CLOCK_FIELD_OR_ODDITY.exec(text); match; match = CLOCK_FIELD_OR_ODDITY.exec(text)) {
    if (!match[1]) return undefined;
    edges.push(match.index, CLOCK_FIELD_OR_ODDITY.lastIndex);
  }
  // A list that has grown keeps room to spare, and a copy does not.
  return edges.slice();
}

/** If the text differs from a known one in its clock fields alone, gives its `timestamp`, or '' for none. */
export function timestampIfSame(text: string, known: string, edges: number[]): string | undefined {
  let timestamp = '';
  let at = 0;
  for (let edge = 0; ; edge += 2) {
    const steady = known.slice(
      edge === 0 ? 0 : edges[edge - 1],
      edge < edges.length ? edges[edge] : known.length,
    );
    if (text.slice(at, at + steady.length) !== steady) return undefined;
    at += steady.length;
    if (edge === edges.length) return at === text.length ? timestamp : undefined;

    CLOCK_FIELD_HERE.lastIndex = at;
    if (!CLOCK_FIELD_HERE.test(text)) return undefined;
    const end = CLOCK_FIELD_HERE.lastIndex;
    if (text.startsWith('"timestamp"', at)) timestamp = text.slice(text.indexOf('"', at + 11) + 1, end - 1);
    at = end;
  }
}

/** A hash of the `id` field's text, as a guess at which prediction a row is. A wrong guess only costs a parse. */
export function idHash(text: string): number {
  const start = text.indexOf('"id"');
  const end = text.indexOf(',', start);
  let hash = 0;
  // Thirty bits make a small integer, which a Map finds without following a pointer.
  for (let at = start + 5; at < end; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) & 0x3fffffff;
  return hash;
}
