import { invalidParameter, unparsableBody } from './rest-error.ts';

/** Each costs memory far beyond its two bytes. This bounds both nesting and the messages of one put. */
const MAX_OBJECTS_AND_ARRAYS = 200_000;

export function parseJson(body: Buffer): unknown {
  // Oracle's TypeScript SDK sends no body where it means `{}`.
  if (body.length === 0) return {};
  checkBrackets(body);
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    throw unparsableBody('The body is not valid JSON.');
  }
}

function checkBrackets(body: Buffer): void {
  let count = 0;
  for (const bracket of Buffer.from('{[')) {
    for (let at = body.indexOf(bracket); at >= 0; at = body.indexOf(bracket, at + 1)) {
      if (++count > MAX_OBJECTS_AND_ARRAYS) {
        throw invalidParameter(`A body is limited to ${MAX_OBJECTS_AND_ARRAYS} objects and arrays`);
      }
    }
  }
}
