import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, test } from 'vitest';

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const [offlineParts] = readFileSync(`${checkout}docs/workshop.md`, 'utf8').split('\n## 7. Deploy');

/** Each `sh` block, with the `text` block that follows it. One with none must print nothing. */
const steps = [...offlineParts.matchAll(/```sh\n([^`]*)```(?:\n\n```text\n([^`]*)```)?/g)].map(
  ([, commands, expected = '']) => ({ commands, expected, title: commands.split('\n')[0] }),
);

/** `…` stands for part of a line or, on a line of its own, for any number of lines. */
function patternFor(expected) {
  const escaped = expected.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return new RegExp(`^${escaped.replace(/^…\n/gm, '(?:.*\n)*?').replaceAll('…', '.*')}$`);
}

const STEP_END = '-- end of step --';
let outputs = [];

beforeAll(() => {
  const script = steps.map(({ commands }) => `${commands}echo '${STEP_END}'\n`).join('');
  // Test runners' variables would change how the workshop's own commands behave.
  const { PATH, HOME, TFL_BASE_URL } = process.env;
  const { stdout } = spawnSync('bash', ['-O', 'expand_aliases', '-c', `exec 2>&1\n${script}`], {
    cwd: checkout,
    env: { PATH, HOME, TFL_BASE_URL },
    encoding: 'utf8',
    timeout: 240_000,
  });
  outputs = stdout.split(`${STEP_END}\n`);
}, 250_000);

test('every block of the offline parts is a step', () => {
  const blocks = steps.flatMap(({ commands, expected }) => [commands, expected]).filter(Boolean);
  expect(blocks).toHaveLength(offlineParts.match(/^```\w/gm).length);
});

test.for(steps.map((step, index) => ({ ...step, index })))('$index: $title', ({ expected, index }) => {
  expect(outputs[index]).toMatch(patternFor(expected));
});
