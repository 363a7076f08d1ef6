import { inspect } from 'node:util';

const HIDDEN = '[secret]';
/** Anything shorter is a stand-in such as `x`, and hiding it would garble ordinary words. */
const MIN_HIDDEN_LENGTH = 6;
const spellings = new Set<string>();

/** A password or key. However it is printed or logged, it shows as `[secret]`. */
export class Secret {
  readonly #value: string;

  constructor(value: string) {
    this.#value = value;
    if (value.length < MIN_HIDDEN_LENGTH) return;
    spellings.add(value).add(encodeURIComponent(value)).add(JSON.stringify(value).slice(1, -1));
  }

  /** Only for handing the value to the service that it is meant for. */
  reveal(): string {
    return this.#value;
  }

  toString(): string {
    return HIDDEN;
  }

  toJSON(): string {
    return HIDDEN;
  }

  [inspect.custom](): string {
    return HIDDEN;
  }
}

/** Hides every secret of this process in text from elsewhere, such as an error body that echoes a URL. */
export function hideSecrets(text: string): string {
  let hidden = text;
  for (const spelling of spellings) hidden = hidden.replaceAll(spelling, HIDDEN);
  return hidden;
}
