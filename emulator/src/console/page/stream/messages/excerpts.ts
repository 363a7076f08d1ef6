// Shortens the keys and values of a list, and never so that two which differ look the same.

const MIN_OPENING_LENGTH = 20;
/** The places to cut an opening, best first: between two fields of JSON, after a field's name, between words. */
const BOUNDARIES = [/^.*,(?=\s*")/s, /^.*":/s, /^.*[\s,/:;._-]/s];
const KEY_ENDS = { start: 8, end: 13 };

type Texts = (string | null)[];

/** Messages often open with the same long fields, which would fill each row and tell none apart. */
export function withoutSharedOpening(texts: Texts): Texts {
  const sorted = texts.filter((text) => text !== null).sort();
  const [first = '', last = ''] = [sorted[0], sorted.at(-1)];
  if (first === last) return texts;
  let sharedLength = 0;
  while (first[sharedLength] === last[sharedLength]) sharedLength++;
  const shared = first.slice(0, sharedLength);
  const cuts = BOUNDARIES.map((boundary) => boundary.exec(shared)?.[0].length ?? 0);
  const cut = cuts.find((length) => sharedLength - length < MIN_OPENING_LENGTH) ?? sharedLength;
  if (cut < MIN_OPENING_LENGTH) return texts;
  return texts.map((text) => text && `${first.startsWith('{') ? '{' : ''}…${text.slice(cut)}`);
}

/** A long key loses its middle, unless that is what sets it apart. */
export function shortKeys(keys: Texts): Texts {
  const distinctive = withoutSharedOpening(keys);
  const shortened = distinctive.map((key) => key && withoutMiddle(key));
  return distinctive.map((key, index) => {
    const short = shortened[index] ?? null;
    return shortened.some((other, at) => other === short && distinctive[at] !== key) ? key : short;
  });
}

function withoutMiddle(key: string): string {
  const characters = [...key];
  if (characters.length <= KEY_ENDS.start + KEY_ENDS.end + 1) return key;
  return [...characters.slice(0, KEY_ENDS.start), '…', ...characters.slice(-KEY_ENDS.end)].join('');
}
