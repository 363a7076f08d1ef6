import { createHash } from 'node:crypto';

/** V8 hashes a longer string by its length alone, so a Map would compare each such key with all the others. */
const MAX_HASHED_LENGTH = 16_383;

type Slot = string | { key: string };

/** A map that stays quick with keys of any length. */
export class Table<Value> implements ReadonlyMap<string, Value> {
  readonly #values = new Map<Slot, Value>();
  /** By the key's digest. */
  #longSlots: Map<string, Slot> | undefined;

  get size(): number {
    return this.#values.size;
  }

  get(key: string): Value | undefined {
    return this.#values.get(this.#slotOf(key));
  }

  has(key: string): boolean {
    return this.#values.has(this.#slotOf(key));
  }

  set(key: string, value: Value): this {
    const slot = this.#slotOf(key);
    if (typeof slot !== 'string') this.#longSlots = (this.#longSlots ?? new Map()).set(digestOf(key), slot);
    this.#values.set(slot, value);
    return this;
  }

  delete(key: string): boolean {
    const slot = this.#slotOf(key);
    if (typeof slot !== 'string') this.#longSlots?.delete(digestOf(key));
    return this.#values.delete(slot);
  }

  *keys(): MapIterator<string> {
    for (const slot of this.#values.keys()) yield keyOf(slot);
  }

  values(): MapIterator<Value> {
    return this.#values.values();
  }

  [Symbol.iterator](): MapIterator<[string, Value]> {
    return this.entries();
  }

  forEach(visit: (value: Value, key: string, table: this) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }

  *entries(): MapIterator<[string, Value]> {
    for (const [slot, value] of this.#values) yield [keyOf(slot), value];
  }

  #slotOf(key: string): Slot {
    return key.length <= MAX_HASHED_LENGTH ? key : (this.#longSlots?.get(digestOf(key)) ?? { key });
  }
}

function keyOf(slot: Slot): string {
  return typeof slot === 'string' ? slot : slot.key;
}

function digestOf(key: string): string {
  return createHash('sha256').update(key).digest('base64');
}
