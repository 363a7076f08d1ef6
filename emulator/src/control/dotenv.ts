import { StreamingError } from '../streams/index.ts';

/** Text that dotenv reads back as these variables, and so does a shell that sources it. */
export function toDotenv(variables: Record<string, string>): string {
  return Object.entries(variables)
    .map(([name, value]) => `${name}=${quoted(name, value)}\n`)
    .join('');
}

function quoted(name: string, value: string): string {
  if (/^[\w./:@,+-]*$/.test(value)) return value;
  // dotenv has no escape for a quote, yet takes a last backslash for one. Double quotes let things expand.
  if (!/['\r]|\\$/.test(value)) return `'${value}'`;
  if (!/["\\$`\r]/.test(value)) return `"${value}"`;
  throw new StreamingError('invalid', `${name} cannot be quoted for a .env file: ask for format=json`);
}
