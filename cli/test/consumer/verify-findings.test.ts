import { describe, expect } from 'vitest';
import { test } from '../../../testing/headway.ts';
import { startProxy } from './support/proxy.ts';
import { reportOf, startScratch } from './support/scratch.ts';

const isSeventh = ({ value }) => atob(value).endsWith('"n":7}');
const withoutSeventh = (messages) => messages.filter((message) => !isSeventh(message));
const isAuditing = (requests) =>
  requests.some(({ url, body }) => url.endsWith('/cursors') && body.includes('AT_TIME'));
const forGroups = (tamper) => (messages, requests) => (isAuditing(requests) ? messages : tamper(messages));
const kindsIn = ({ scenarios }) => [
  ...new Set(scenarios.flatMap(({ findings }) => findings.map(({ kind }) => kind))),
];

describe.concurrent('verify exits 1 and finds', () => {
  test.for([
    ['lost', 'hides a message from everyone', withoutSeventh],
    ['skipped', 'hides a message from groups', forGroups(withoutSeventh)],
    ['out-of-order', 'reverses each batch', (messages) => messages.toReversed()],
    [
      'conflicting-offset',
      'serves another value once',
      (messages, requests) =>
        isAuditing(requests)
          ? [...messages, ...messages.filter(isSeventh).map((each) => ({ ...each, value: btoa('other') }))]
          : messages,
    ],
  ])('%s, when the service %s', async ([kind, , tamper], { headway, folder, onTestFinished }) => {
    const { emulator, env, flags } = await startScratch({ onTestFinished });
    const proxy = await startProxy({ onTestFinished }, emulator.endpoint, tamper);
    const variables = { ...env, HOME: folder, OCI_STREAMING_ENDPOINT: proxy.url };
    const report = await reportOf(headway(['verify', flags.rest, '--json', '--scenario=resume'], variables));

    expect(report).toMatchObject({ status: 1, ok: false });
    expect(kindsIn(report)).toEqual([kind]);
    expect(report.scenarios[0].error).toBeUndefined();
  });

  test.for(['kafka', 'rest'])(
    'commit-regressed and redelivered, when the service drops commits over %s',
    async (via, { headway, folder, onTestFinished }) => {
      const { emulator, env, flags } = await startScratch({ onTestFinished });
      emulator.faults.add({ kind: 'drop-commit' });
      const { status, stdout } = await headway(['verify', flags[via], '--scenario=resume'], {
        ...env,
        HOME: folder,
      }).ended;

      expect(status).toBe(1);
      expect(stdout).toMatch(new RegExp(`^resume +${via} +FAILED`, 'm'));
      expect(stdout).toMatch(/commit-regressed in partition \d, offsets? \d+/);
      expect(stdout).toMatch(/redelivered in partition \d, offsets? \d+/);
      expect(stdout).toMatch(/- A committed through offset \d+: acknowledged/);
    },
  );

  test('an error, when the service refuses every commit', async ({ headway, folder, onTestFinished }) => {
    const { emulator, env, flags } = await startScratch({ onTestFinished });
    emulator.faults.add({ kind: 'error', operation: 'commit', status: 400 });
    const report = await reportOf(headway(['verify', flags.rest, '--json'], { ...env, HOME: folder }));

    expect(report.status).toBe(1);
    expect(report.scenarios[0].error).toMatch(/commits/);
    expect(report.scenarios[1].error).toMatch(/^Not run/);
  });
});
