import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { Kafka, logLevel } from 'kafkajs';
import { expect, onTestFinished, test } from 'vitest';
import { controlForTest } from '../control/support/control.ts';
import { cellsOf, eventually, press, submitDialog, useBrowser } from './support/browser.ts';

const open = useBrowser();

async function openTab(tab, options = {}) {
  const emulator = await controlForTest(options);
  return { ...emulator, page: await open(`${emulator.endpoint}/#/streams/${emulator.stream.id}/${tab}`) };
}

test('a group shows its members, commits and lag, and can be reset', async () => {
  const { page, put, readAs } = await openTab('groups');
  await put(['k', 'one'], ['k', 'two']);
  await (await readAs('billing', 'worker')).commit();
  await put(['k', 'three']);
  await eventually(() => cellsOf(page, 'Offsets of billing')).toEqual([['0', '2', '3', '1', '']]);
  expect(await cellsOf(page, 'Members of billing')).toEqual([['worker', 'REST', '0', expect.any(String)]]);

  await submitDialog(page, 'Reset');
  await eventually(() => cellsOf(page, 'Offsets of billing')).toEqual([['0', '0', '3', '3', '']]);
  expect((await readAs('billing', 'worker')).messages).toHaveLength(3);
});

test('it says that a REST group got an offset twice because a member timed out', async () => {
  const { page, put, readAs, control } = await openTab('deliveries');
  await press(page, 'Record deliveries');
  await page.getByText('Latest failures').waitFor();
  await put(['k', 'one'], ['k', 'two'], ['k', 'three']);
  await readAs('billing', 'crashes');
  await control('POST', 'clock', { advanceMs: 60_000 });
  await (await readAs('billing', 'takes-over')).commit();

  await page.getByLabel('Group', { exact: true }).selectOption('billing');
  await page.getByLabel('Offset', { exact: true }).fill('1');
  await press(page, 'Explain');
  await page.getByRole('heading', { name: 'billing got offset 1 twice' }).waitFor();
  expect(await page.getByRole('listitem').allInnerTexts()).toEqual([
    expect.stringMatching(/crashes got 0–2 over REST.*timed out before it committed/s),
    expect.stringMatching(/takes-over got 0–2 over REST.*It was committed/s),
  ]);
});

test('it says that a Kafka group got an offset twice because a member left without committing', async () => {
  const { page, put, onStream, bootstrapServers } = await openTab('deliveries', {
    spec: 'events:1',
    profile: 'open',
  });
  await onStream('PATCH', 'settings', { delivery_log_mode: 'all' });
  await put(['k', 'one']);
  for (const autoCommit of [false, true]) {
    const kafka = new Kafka({ brokers: [bootstrapServers], logLevel: logLevel.NOTHING });
    const consumer = kafka.consumer({ groupId: 'billing', maxWaitTimeInMs: 100 });
    onTestFinished(() => consumer.disconnect());
    const values = [];
    await consumer.subscribe({ topic: 'events', fromBeginning: true });
    await consumer.run({
      autoCommit,
      eachMessage: async ({ message }) => void values.push(`${message.value}`),
    });
    await eventually(() => values).toEqual(['one']);
    await consumer.disconnect();
  }

  await page.getByRole('table', { name: 'Latest failures' }).getByRole('link').click();
  await eventually(() => page.getByRole('listitem').allInnerTexts()).toEqual([
    expect.stringMatching(/over Kafka.*left the group before it committed/s),
    expect.stringMatching(/over Kafka.*It was committed/s),
  ]);
});

/** A stream with its delivery log on, and `kcat -G billing`, which commits each message at once. */
async function withKcat(tab) {
  const emulator = await openTab(tab, { spec: 'events:2', profile: 'open' });
  const { service, stream, bootstrapServers, onStream } = emulator;
  await onStream('PATCH', 'settings', { delivery_log_mode: 'all' });
  await emulator.put([null, 'to partition 0']);
  const settings = ['auto.offset.reset=earliest', 'auto.commit.interval.ms=50', 'heartbeat.interval.ms=100'];
  const join = () => {
    const flags = settings.flatMap((setting) => ['-X', setting]);
    const member = spawn('kcat', ['-b', bootstrapServers, ...flags, '-G', 'billing', 'events']);
    onTestFinished(() => void member.kill('SIGKILL'));
    return member;
  };
  const untilCommitted = () => eventually(() => service.groups.committed(stream, 'billing', 0)).toBeDefined();
  return { ...emulator, join, untilCommitted };
}

test('a killed member is not credited with another’s read, and its group lags where it never committed', async () => {
  const { page, put, join, untilCommitted, bootstrapServers } = await withKcat('groups');
  const member = join();
  await untilCommitted();
  member.kill('SIGKILL');
  await once(member, 'exit');
  await put(...Array.from({ length: 3 }, () => ['d', 'to partition 1']));
  const { stdout } = await promisify(execFile)('kcat', ['-b', bootstrapServers, '-C', '-e', '-t', 'events']);
  expect(stdout.trim().split('\n')).toHaveLength(4);

  await eventually(() => cellsOf(page, 'Offsets of billing')).toEqual([
    ['0', '1', '1', '0', ''],
    ['1', 'none', '3', '3', ''],
  ]);
  await page.getByRole('main').getByRole('link', { name: 'Deliveries' }).last().click();
  await eventually(() => cellsOf(page, 'Latest attempts')).toEqual([expect.arrayContaining(['succeeded'])]);
});

test('a dropped commit, and then a reset, are each given as the reason', async () => {
  const { page, service, join, untilCommitted } = await withKcat('deliveries?offset=0');
  const fault = service.faults.add({ kind: 'drop-commit' });
  const first = join();
  await page.getByText('a fault dropped it. So it is not committed yet.').waitFor();
  first.kill();
  await once(first, 'exit');
  service.faults.remove(fault.id);
  join();
  await untilCommitted();
  await page.getByText('The commit was sent, and a fault dropped it. So it was delivered again.').waitFor();

  await page.getByRole('link', { name: 'Groups' }).click();
  await submitDialog(page, 'Reset');
  await page.getByRole('link', { name: 'Refusals' }).click();
  await page.getByRole('cell', { name: 'the group was reset' }).first().waitFor();
});

test('the charts show writes and throttling, beside the reason', async () => {
  const { page, rest } = await openTab('charts');
  await page.getByText('OCI’s limit 1 MB/s').waitFor();
  const messages = [{ value: Buffer.alloc(900_000).toString('base64') }];
  await eventually(async () => {
    await rest('POST', 'messages', { messages });
    return (await page.getByRole('listitem').allInnerTexts()).join();
  }).toMatch(/Busiest partition [\d.]+ [kM]B\/s.*Throttled (?!0\/s)/);
  await page.getByRole('cell', { name: 'more than 1 MB a second' }).waitFor();
});
