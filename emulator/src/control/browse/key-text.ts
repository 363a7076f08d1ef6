/** A key that is not plain text, such as a Kafka client's integer, is shown in hex so that it looks like no other. */
export function keyText(key: Uint8Array): string {
  const text = new TextDecoder().decode(key);
  if (!/[\p{Cc}\uFFFD]/u.test(text)) return text;
  return `0x${Array.from(key, (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
}

/** The keys that a user may mean by what they typed or pasted, the most literal first. */
export function keysMeantBy(typed: string): Uint8Array[] {
  const trimmed = typed.trim();
  const keys: Uint8Array[] = [...new Set([typed, trimmed])].map((text) => new TextEncoder().encode(text));
  const hex = /^0x((?:[\da-f]{2})+)$/i.exec(trimmed)?.[1]?.match(/../g);
  return hex ? [...keys, Uint8Array.from(hex, (pair) => Number.parseInt(pair, 16))] : keys;
}
