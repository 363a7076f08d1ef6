import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { uploadScript } from '../../src/deploy/upload.ts';
import { attempt } from './support/programs.ts';

async function bash(input) {
  const folder = mkdtempSync(join(tmpdir(), 'upload-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const result = await attempt('bash', ['-s'], {
    input,
    cwd: folder,
    env: { ...process.env, TMPDIR: folder },
  });
  return { ...result, leftBehind: readdirSync(folder) };
}

test('a file arrives whole, whatever it holds and is called', async () => {
  const contents = [
    '',
    '\n-\n}\n',
    '$(exit 1)`false`\'"\\',
    ...fc.sample(fc.string({ unit: 'binary' }), { seed: 1, numRuns: 10 }),
  ];
  const files = Object.fromEntries(
    contents.map((content, index) => [`it's $HOME/${100 + index}`, `${content}|`]),
  );
  const { stdout } = await bash(uploadScript({ files }, 'cat files/*/*'));
  expect(stdout).toBe(Object.values(files).join(''));
});

test('the files are private, and gone once the command has failed with its own status', async () => {
  const { status, stdout, leftBehind } = await bash(
    uploadScript({ a: { secret: 'x' } }, "sh -c 'ls -l a/secret; exit 7'"),
  );
  expect(stdout).toMatch(/^-rw-------/);
  expect({ status, leftBehind }).toEqual({ status: 7, leftBehind: [] });
});

test('an upload that is cut off runs nothing and echoes nothing', async () => {
  const script = uploadScript({ a: { secret: 'an auth token' } }, 'echo ran');
  for (const length of [script.indexOf(btoa('an auth token')) + 16, script.length - 2]) {
    const { status, stdout, stderr, leftBehind } = await bash(script.slice(0, length));
    expect({ status, stdout, leftBehind }).toEqual({ status: 2, stdout: '', leftBehind: [] });
    expect(stderr).not.toContain(btoa('an aut'));
  }
});
