import { exec, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../testing/folder.ts';
import { controlForTest } from '../control/support/control.ts';
import { cellsOf, eventually, press, submitDialog, useBrowser } from './support/browser.ts';

const open = useBrowser();

test('pools and streams are created and deleted, and a bad name is explained', async () => {
  const { endpoint, service } = await controlForTest();
  const page = await open(endpoint);
  await submitDialog(page, 'New pool', { Name: 'shop' });
  const pool = page.getByRole('region', { name: 'shop' });
  await submitDialog(pool, 'New stream', { Name: 'no spaces' });
  await page.getByRole('alert').getByText('letters, digits').waitFor();
  await page.keyboard.press('Escape');
  await submitDialog(pool, 'New stream', { Name: 'orders', Partitions: '3' });
  await pool.getByRole('link', { name: 'orders' }).waitFor();
  expect(service.streams.findTopic(service.pools.find('shop'), 'orders').partitions).toBe(3);

  await submitDialog(pool, 'Delete');
  await submitDialog(pool, 'Delete pool');
  await pool.waitFor({ state: 'detached' });
  expect(service.pools.find('shop')).toBeUndefined();
});

test('the copied settings are the ready .env, and commands that kcat runs', async () => {
  const { endpoint, stream, put, control } = await controlForTest();
  await put(['k', 'hello']);
  const page = await open(`${endpoint}/#/pools/${stream.poolId}`);
  const copy = async (name) => {
    const card = page.getByRole('region', { name });
    await press(card, 'Copy');
    await card.getByText('Copied').waitFor();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  expect(await copy('.env')).toBe((await control('GET', 'env?pool=pool')).body);
  const { stdout } = await promisify(exec)(await copy('kcat'), { cwd: temporaryFolder() });
  expect(stdout).toBe('hello\n');
});

test('settings are saved, and a bad one is named and stays as typed', async () => {
  const { endpoint, stream, service, put } = await controlForTest();
  const page = await open(`${endpoint}/#/streams/${stream.id}/settings`);
  await page.getByLabel('stream', { exact: true }).fill('renamed');
  await page.getByLabel('allow_drop_past_committed').selectOption('false');
  await page.getByLabel('partition_size').fill('1');
  await press(page, 'Save');
  await page.getByRole('alert').getByText('partition_size').waitFor();
  await page.getByLabel('partition_size').fill('10');
  await press(page, 'Save');
  await page.getByRole('heading', { name: 'renamed', exact: true }).waitFor();
  expect(service.settings.get(stream.id)).toMatchObject({
    partition_size: 10,
    allow_drop_past_committed: false,
  });

  await put(['é', 'old'], ['other', 'x'], ['é', 'new']);
  await page.getByRole('link', { name: 'Latest by key' }).click();
  await press(page, 'Keep heads');
  await eventually(() => cellsOf(page, 'Heads')).toHaveLength(2);
  await page.getByRole('searchbox', { name: 'Key' }).fill('é');
  await press(page, 'Look up');
  await eventually(() => cellsOf(page, 'Heads')).toEqual([['é', '0', '2', expect.any(String), 'new']]);
});

test('each switch turns its fault on and off, and the clock moves and resets', async () => {
  const { endpoint, service, stream } = await controlForTest();
  const page = await open(`${endpoint}/#/faults`);
  await page.getByLabel('Stream', { exact: true }).selectOption('pool/events');
  await page.getByLabel('Operation').selectOption('Reads');
  for (const toggle of await page.getByRole('switch').all()) await toggle.click();
  await eventually(() => cellsOf(page, 'Faults in force')).toHaveLength(7);
  expect(service.faults.list()[0]).toMatchObject({
    kind: 'latency',
    delayMs: 500,
    stream: stream.id,
    operation: 'get',
  });
  await page.getByRole('switch', { name: 'Latency', checked: true }).click();
  await eventually(() => service.faults.list().map(({ kind }) => kind)).not.toContain('latency');

  await press(page, '+ 1 h');
  await page.getByText('1 h ahead').waitFor();
  expect(service.clock.offsetMs).toBe(3_600_000);
  await submitDialog(page, 'Reset the emulator');
  await eventually(() => [service.clock.offsetMs, service.faults.list()]).toEqual([0, []]);
});

test("a refusal's reason is in view, even in a narrow window", async () => {
  const { endpoint, rest } = await controlForTest();
  await rest('GET', 'messages');
  const page = await open(`${endpoint}/#/refusals`, { viewport: { width: 640, height: 760 } });
  const { x, width } = await page.getByRole('cell', { name: 'cursor is required' }).boundingBox();
  expect(x + width).toBeLessThan(640);
  expect((await cellsOf(page, 'Refusals'))[0]).toContain('REST GET /streams/:id/messages');
});

test('the built command serves the page, which says when the emulator has gone', async () => {
  const command = fileURLToPath(new URL('../../../dist/headway.js', import.meta.url));
  const flags = ['--ephemeral', '--port', '0', '--kafka-port', '0', '--stream', 'pool/events:1'];
  const emulator = spawn(process.execPath, [command, 'emulator', ...flags]);
  onTestFinished(() => void emulator.kill());
  const [line] = await once(createInterface(emulator.stderr), 'line');

  const page = await open(JSON.parse(line).endpoint);
  await eventually(() => cellsOf(page, 'Streams in pool')).toHaveLength(1);
  emulator.kill();
  await page.getByRole('alert').getByText('not answering').waitFor();
  expect(await cellsOf(page, 'Streams in pool')).toHaveLength(1);
});
