import { fstatSync, writeFileSync } from 'node:fs';

/** Writes to stdout, and settles once the operating system has taken it all. */
export async function print(output: string | Buffer): Promise<void> {
  const { stdout } = process;
  // When a filling disk takes only part of a write, `stdout.write` reports success. This throws.
  if (fstatSync(stdout.fd).isFile()) return writeFileSync(stdout.fd, output);
  await new Promise<void>((resolve, reject) => {
    stdout.write(output, (error) => (error ? reject(error) : resolve()));
  });
}
