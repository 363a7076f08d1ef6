import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const [offlineParts] = readFileSync(`${checkout}docs/workshop.md`, 'utf8').split('\n## 8. Deploy');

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

function run(shell, script) {
  // Test runners' variables would change how the workshop's own commands behave.
  const { PATH, HOME, TFL_BASE_URL } = process.env;
  const options = { cwd: checkout, env: { PATH, HOME, TFL_BASE_URL }, encoding: 'utf8', timeout: 240_000 };
  return spawnSync(shell, ['-c', `exec 2>&1\n${script}\npart 8`], options).stdout;
}

test('every block of the offline parts is a step', () => {
  const blocks = steps.flatMap(({ commands, expected }) => [commands, expected]).filter(Boolean);
  expect(blocks).toHaveLength(offlineParts.match(/^```\w/gm).length);
});

describe.each(['bash', 'zsh'])('in %s', (shell) => {
  let outputs = [];
  beforeAll(() => {
    const script = steps.map(({ commands }) => `${commands}echo '${STEP_END}'\n`).join('');
    outputs = run(shell, script).split(`${STEP_END}\n`);
  }, 250_000);

  test.for(steps.map((step, index) => ({ ...step, index })))('$index: $title', ({ expected, index }) => {
    expect(outputs[index]).toMatch(patternFor(expected));
  });

  test('one command catches up in a new terminal', () => {
    expect(run(shell, 'source docs/workshop/start.sh 5; headway streams')).toMatch(/^arrivals +0 /m);
  });

  test('a port that is in use is shown', async ({ onTestFinished }) => {
    const squatter = createServer().listen(4599, '127.0.0.1');
    onTestFinished(() => squatter.close());
    await once(squatter, 'listening');
    expect(run(shell, 'source docs/workshop/start.sh 4 || echo failed')).toMatch(/4599.* in use.*\nfailed/);
  });

  test('the check names what is missing', () => {
    const output = run(shell, 'PATH=/nowhere; source docs/workshop/start.sh');
    expect(output).toMatch(/Install Node.*\n.*Install curl.*\n.*Install jq/);
    expect(output).not.toContain('You are ready');
  });
});
