import { closest, distance } from 'fastest-levenshtein';
import { VARIABLE_NAMES } from './schema.ts';

/** Many other programs have a variable that ends in PROXY, so those names are no sign of a slip. */
const OUR_NAMES = VARIABLE_NAMES.filter((name) => !name.endsWith('_PROXY'));
const MAX_SLIPS = 2;
/** As in KAFKA_USER, or POLL_INTERVAL. */
const MAX_LETTERS_LEFT_OFF = 4;

/** A warning for each name that is nearly one of ours, and would otherwise be ignored in silence. */
export function nearMisses(names: string[]): string[] {
  return names.flatMap((name) => {
    const upper = name.toUpperCase();
    const meant = closest(upper, OUR_NAMES);
    const isNear = distance(upper, meant) <= (meant.startsWith(upper) ? MAX_LETTERS_LEFT_OFF : MAX_SLIPS);
    return isNear && name !== meant ? `${name} is not a setting, and is ignored. Did you mean ${meant}?` : [];
  });
}
