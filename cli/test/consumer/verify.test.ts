import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect } from 'vitest';
import { eventually, test } from '../../../testing/headway.ts';
import { startStream } from '../../../testing/stream.ts';
import { startProxy } from './support/proxy.ts';
import { reportOf, startScratch } from './support/scratch.ts';

/** It must not block: the emulators that verify talks to run in this process. */
async function liveProcesses() {
  const { stdout: table } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,stat=,args=']);
  const rows = [...table.matchAll(/^ *(\d+) +(\d+) +([^Z\s]\S*) +(.*)$/gm)];
  return rows.map(([, pid, parentPid, , args]) => ({ pid: Number(pid), parentPid: Number(parentPid), args }));
}

test('verify passes on an emulator of its own, whatever .env and the OCI config say', {
  timeout: 180_000,
}, async ({ headway, folder }) => {
  writeFileSync(join(folder, '.env'), 'KAFKA_BOOTSTRAP_SERVERS=127.0.0.1:9\nDEDUP_TTL_SEC=nonsense\n');
  mkdirSync(join(folder, '.oci'));
  writeFileSync(join(folder, '.oci/config'), 'nonsense');
  const report = await reportOf(headway(['verify', '--json'], { HOME: folder }));

  expect(report.failures).toEqual([]);
  expect(report).toMatchObject({ status: 0, ok: true, target: { kind: 'own-emulator' } });
  expect(report.scenarios.filter(({ via }) => via === 'kafka')).toHaveLength(8);
  expect(report.scenarios.filter(({ via }) => via === 'rest')).toHaveLength(9);
  for (const { counts } of report.scenarios.filter(({ name }) => /crash|stale|rebalance|on-get/.test(name))) {
    expect(counts.uncommittedRedeliveries).toBeGreaterThan(0);
  }
  expect(readdirSync(folder).sort()).toEqual(['.env', '.oci']);
});

describe.concurrent('verify', () => {
  test.for(['SIGKILL', 'SIGINT'])(
    'leaves no member behind after %s, and shows none a secret in its arguments',
    async (signal, { headway, onTestFinished }) => {
      const { emulator, env, flags } = await startScratch({ onTestFinished });
      // The first member gets no message, so the scenario goes no further.
      const fetches = emulator.faults.add({ kind: 'error', operation: 'get' });
      const run = headway(['verify', flags.kafka, '--scenario=resume'], {
        ...env,
        KAFKA_PASSWORD: 'planted-secret',
      });
      await eventually(() => expect(fetches.timesFired).toBeGreaterThan(0));
      const members = (await liveProcesses()).filter(({ parentPid }) => parentPid === run.child.pid);
      expect(members.map(({ args }) => args)).toEqual([expect.stringMatching(/headway\.js verify-member$/)]);

      expect((await run.stop(signal)).status).not.toBe(0);
      await eventually(async () =>
        expect((await liveProcesses()).filter(({ pid }) => pid === members[0].pid)).toEqual([]),
      );
    },
  );

  test("refuses the producer's stream, by topic or by OCID", async ({ headway, folder, onTestFinished }) => {
    const { env } = await startStream({ onTestFinished });
    for (const flag of ['--topic=tfl-arrivals', `--stream-id=${env.OCI_STREAM_ID}`]) {
      const { status, stderr } = await headway(['verify', flag], { ...env, OCI_STREAM_ID: '', HOME: folder })
        .ended;
      expect({ status, stderr }).toEqual({
        status: 78,
        stderr: expect.stringContaining('give it a scratch stream'),
      });
    }
  });

  test('leaves no temporary folder after SIGHUP, and says that it tested its own emulator', async ({
    headway,
    folder,
  }) => {
    const run = headway(['verify', '--via=kafka', '--scenario=crash']);
    await eventually(() => expect(readdirSync(folder)).toHaveLength(1));
    expect(await run.stop('SIGHUP')).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^Tested: verify's own emulator/),
    });
    expect(readdirSync(folder)).toEqual([]);
  });

  test("asks for a stream's name at the admin host, which on OCI is not the messages host", async ({
    headway,
    folder,
    onTestFinished,
  }) => {
    const { env, emulator } = await startStream({ onTestFinished });
    const proxy = await startProxy({ onTestFinished }, emulator.endpoint);
    // Every name is this machine.
    writeFileSync(
      join(folder, 'loopback.cjs'),
      "const dns = require('dns'), { lookup } = dns; dns.lookup = (_name, ...rest) => lookup('127.0.0.1', ...rest);",
    );
    const { stderr } = await headway(['verify', `--stream-id=${env.OCI_STREAM_ID}`], {
      OCI_STREAMING_ENDPOINT: proxy.url.replace('127.0.0.1', 'cell-1.streaming.region.localhost'),
      NODE_OPTIONS: '--require ./loopback.cjs',
    }).ended;
    expect(stderr).toContain("is the producer's stream");
    expect(
      proxy.requests.map(({ headers, url }) => [
        headers.host.split(':')[0],
        url.split('?')[0].split('/').at(-1),
      ]),
    ).toEqual([
      ['cell-1.streaming.region.localhost', 'cursors'],
      ['cell-1.streaming.region.localhost', 'messages'],
      ['streaming.region.localhost', env.OCI_STREAM_ID],
    ]);
  });

  test.for([
    [['--topic='], '--topic must name a stream'],
    [['--topic=scratch', '--via=rest'], '--stream-id must name a stream'],
    [
      ['--dotenv=prod.env'],
      'Add --topic or --stream-id to test a scratch stream with those settings, or leave',
    ],
    [['--scenario=resum'], 'These can: resume, crash'],
  ])('refuses %j', async ([flags, message], { headway }) => {
    expect(await headway(['verify', ...flags]).ended).toMatchObject({
      status: 78,
      stderr: expect.stringContaining(message),
    });
  });

  test('does not make a topic that is not there, even where the broker would', async ({
    headway,
    onTestFinished,
  }) => {
    const { env, emulator } = await startStream({ onTestFinished }, { profile: 'open' });
    const { status, stdout } = await headway(['verify', '--topic=scrach'], env).ended;
    expect({ status, stdout }).toEqual({ status: 1, stdout: expect.stringContaining('no topic "scrach"') });
    expect(stdout).toContain(`Tested: topic scrach, over Kafka at ${env.KAFKA_BOOTSTRAP_SERVERS}`);
    expect(emulator.streams.list()).toHaveLength(1);
  });
});
