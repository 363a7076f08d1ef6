import { randomBytes } from 'node:crypto';

export const MESSAGE_BYTES = 1000;

/** Random text, so that a store which compresses gains little by it. */
export function messageValue(): string {
  return randomBytes((MESSAGE_BYTES * 3) / 4).toString('base64');
}
