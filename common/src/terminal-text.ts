import { stripVTControlCharacters } from 'node:util';

const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]+/gu;

/** Someone else's text as one line that cannot move the cursor, recolour or reorder a terminal. */
export function terminalText(text: string): string {
  return stripVTControlCharacters(text).replace(CONTROLS, ' ');
}

/** JSON with the same meaning, in which the controls that `JSON.stringify` leaves bare are escaped. */
export function terminalJson(json: string): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json.replace(/[\u007f-\u009f\p{Bidi_Control}\u2028\u2029]/gu, escaped);
}
