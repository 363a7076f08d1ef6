import { InvalidField } from '../errors.ts';
import { RETENTION_HOURS } from '../limits.ts';

/** For pools, harnesses, groups and compartments. */
export function checkName(field: string, name: string): void {
  if (/^\P{Cc}{1,255}$/u.test(name) && name.trim() !== '') return;
  throw new InvalidField(field, 'must be 1 to 255 characters, none of them a control character');
}

/** Every stream is also a Kafka topic, so Kafka's rule holds. */
export function checkStreamName(field: string, name: string): void {
  if (/^[\w.-]{1,249}$/.test(name) && name !== '.' && name !== '..') return;
  throw new InvalidField(field, 'must be 1 to 249 letters, digits, dots, hyphens or underscores');
}

export function checkRange(field: string, value: number, { min, max }: { min: number; max: number }): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  throw new InvalidField(field, `must be a whole number from ${min} to ${max}`);
}

export function checkRetention(field: string, hours: number): void {
  checkRange(field, hours, RETENTION_HOURS);
}
