import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { encodeBatch } from '../../src/log/index.ts';
import { controlForTest } from '../control/support/control.ts';
import {
  cellsOf,
  errorBeside,
  eventually,
  hasFocus,
  press,
  submitDialog,
  tabTo,
  useBrowser,
} from './support/browser.ts';

const open = useBrowser();

async function openMessages(options = {}) {
  const emulator = await controlForTest(options);
  const page = await open(`${emulator.endpoint}/#/streams/${emulator.stream.id}`, {
    timezoneId: 'Asia/Tokyo',
  });
  const values = async () => (await cellsOf(page, 'Messages')).map((cells) => cells[4]);
  return { ...emulator, page, values, shownValue: () => page.locator('pre').textContent() };
}

test('the tail follows new messages, and holds still while paused', async () => {
  const { page, put, values } = await openMessages();
  await page.getByText('No messages yet').waitFor();
  await put(['k', 'first']);
  await eventually(values).toEqual(['first']);

  await press(page, 'Pause');
  await put(['k', 'second']);
  await page.getByRole('button', { name: 'Show newer' }).waitFor();
  expect(await values()).toEqual(['first']);
  await press(page, 'Go live');
  await eventually(values).toEqual(['second', 'first']);
});

test('Back brings the earlier view and its filter, and a jump past the end says so', async () => {
  const { page, put, values } = await openMessages();
  await put(['a', 'one'], ['b', 'two']);
  await press(page, 'Pause');
  await page.getByLabel('Key is').fill('a');
  await press(page, 'Filter');
  await page.getByText('2 messages searched').waitFor();
  await page.goBack();
  await eventually(values).toEqual(['two', 'one']);
  expect(await page.getByLabel('Key is').inputValue()).toBe('');

  await submitDialog(page, 'Jump to', { Offset: '7' });
  await page.getByText('There is no message at offset 7').waitFor();
  expect(await values()).toEqual(['two', 'one']);
});

test('a slow click chooses its message while others pour in', async () => {
  const { page, put, shownValue } = await openMessages();
  await put(['k', 'wanted']);
  await page.getByRole('button', { name: 'Offset 0 of partition 0' }).hover();
  await page.mouse.down();
  await put(['k', 'later']);
  await page.getByRole('button', { name: 'Show newer' }).waitFor();
  await page.mouse.up();
  await eventually(shownValue).toBe('wanted');
});

test('HTML in a message, a group or a pool is only ever text', async () => {
  const html = '<img src=x onerror="document.title=1"><b>bold</b></td><script>document.title=2</script>';
  const { page, put, values, shownValue, readAs, onStream, control } = await openMessages();
  await onStream('PATCH', 'settings', { delivery_log_mode: 'all', empty_compaction_head_ttl: 60 });
  await put([html, JSON.stringify({ [html]: html })], [html, html]);
  await readAs(html, html);
  await control('POST', 'pools', { name: html });
  const expectOnlyText = async () => {
    await page.getByText(html).filter({ visible: true }).first().waitFor();
    expect(await page.locator('main img, main b, main script').count()).toBe(0);
  };

  await eventually(values).toContain(html);
  await press(page, 'Offset 1 of partition 0');
  await eventually(shownValue).toBe(html);
  await expectOnlyText();
  await press(page, 'Offset 0 of partition 0');
  await eventually(shownValue).toBe(JSON.stringify({ [html]: html }, null, 2));
  await expectOnlyText();
  for (const [link, landmark] of [
    ['Who got it?', 'got offset 0'],
    ['Groups', 'Times out in'],
    ['Charts', 'Throughput'],
    ['Latest by key', 'Since'],
    ['Streams', 'DefaultPool'],
  ]) {
    await page.getByRole('link', { name: link, exact: true }).click();
    await page.getByText(landmark).first().waitFor();
    await expectOnlyText();
  }
});

test('a message is sent, shown as JSON, text or hex, and downloaded', async () => {
  const { page, shownValue, readAs } = await openMessages();
  await submitDialog(page, 'Send a message', { Key: 'bus', Value: '{"a":1}' });
  await eventually(shownValue).toBe('{\n  "a": 1\n}');
  await press(page, 'Text');
  await eventually(shownValue).toBe('{"a":1}');
  await press(page, 'Hex');
  await eventually(shownValue).toContain('7b 22 61 22 3a 31 7d');
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download 7 B')]);
  expect(await readFile(await download.path(), 'utf8')).toBe('{"a":1}');
  expect((await readAs('group', 'member')).messages).toMatchObject([
    { key: btoa('bus'), value: btoa('{"a":1}') },
  ]);
});

test('a refused message says why, and keeps what was typed, through Escape too', async () => {
  const { page } = await openMessages();
  await submitDialog(page, 'Send a message', { Key: 'k'.repeat(300), Value: 'precious' });
  const dialog = page.getByRole('dialog');
  expect(await errorBeside(dialog.getByLabel('Key'))).toContain('The limit is 256');
  await page.keyboard.press('Escape');
  expect(await hasFocus(page.getByRole('button', { name: 'Send a message' }))).toBe(true);
  await page.keyboard.press('Enter');
  expect(await dialog.getByLabel('Value').inputValue()).toBe('precious');
});

test('the keyboard alone filters, and goes through the messages', async () => {
  const { page, put, values, shownValue } = await openMessages();
  await put(['a', 'one'], ['b', 'two'], ['a', 'three']);
  await eventually(values).toHaveLength(3);
  await tabTo(page.getByLabel('Key is'));
  await page.keyboard.type('a\n');
  await eventually(values).toEqual(['three', 'one']);
  await tabTo(page.getByRole('button', { name: 'Offset 2 of partition 0' }));
  await eventually(shownValue).toBe('three');
  await page.keyboard.press('ArrowDown');
  await eventually(shownValue).toBe('one');
  await page.keyboard.press('Escape');
  await eventually(() => page.locator('pre').count()).toBe(0);
});

test('sending sets no filter, so an earlier key is found, and Filter leaves the list paused', async () => {
  const { page, put, values, shownValue } = await openMessages({ spec: 'events:3' });
  const [earlier, other] = await put(['a', 'earlier'], ['d', 'other']);
  expect(earlier.partition).not.toBe(other.partition);
  await submitDialog(page, 'Send a message', { Key: 'd', Value: 'sent' });
  await eventually(shownValue).toBe('sent');
  await page.getByLabel('Key is').fill('a ');
  await press(page, 'Filter');
  await eventually(values).toEqual(['earlier']);
  await page.getByRole('button', { name: 'Go live' }).waitFor();
});

test('an offset is found in any partition, a time in the chosen one, and times name their zone', async () => {
  const { page, service, stream, shownValue } = await openMessages({ spec: 'events:3', profile: 'open' });
  for (const [partition, count] of [2, 50, 50].entries()) {
    const messages = Array.from({ length: count }, (_, at) => ({
      key: null,
      value: Buffer.from(`${partition}/${at}`),
    }));
    const batch = encodeBatch(messages, Date.UTC(2020, 0, 1, 0, partition));
    await service.writer.append(stream, partition, [batch], { via: 'kafka' });
  }
  await page.goto(`${page.url()}/messages?offset=42`);
  await eventually(shownValue).toBe('1/42');
  await page.getByText('is also in partition').getByRole('link', { name: '2' }).click();
  await eventually(shownValue).toBe('2/42');

  await press(page, 'Jump to');
  await page.getByText('In Asia/Tokyo time').waitFor();
  await page.getByLabel('Or time').fill('2020-01-01T09:00');
  await page.getByLabel('In partition').selectOption('2');
  await press(page, 'Jump');
  await eventually(shownValue).toBe('2/0');
  await page.getByText('1 Jan 2020, 09:02:00.000 GMT+9').waitFor();
  expect((await cellsOf(page, 'Messages'))[0].slice(0, 2)).toEqual(['1 Jan 2020, 09:02:00 GMT+9', '2']);

  await page.goto(page.url().replace('partition=2', 'partition=7'));
  await page.getByRole('alert').getByText('The partition in this address cannot be used').waitFor();
});

test('text from the JSON view is found, and a reload shows the same filter and message', async () => {
  const { page, put, values, shownValue } = await openMessages({ spec: 'events:2' });
  await put(['a', '{"line":25,"to":["Bank"]}'], ['b', '{"line":26,"to":["Bank"]}']);
  await page.getByRole('row', { name: '"line":25' }).click();
  await eventually(shownValue).toContain('"line": 25');
  await page.getByLabel('Contains').fill(await shownValue());
  await press(page, 'Filter');
  await eventually(values).toHaveLength(1);
  await page.getByRole('row', { name: '"line":25' }).click();
  await page.reload();
  await eventually(shownValue).toContain('"line": 25');
  expect(await values()).toHaveLength(1);
});

test('what retention drops goes from the open message and from a key that was looked up', async () => {
  const { page, put, service, stream, onStream, shownValue } = await openMessages();
  await onStream('PATCH', 'settings', { retention_ttl: 60, empty_compaction_head_ttl: 1 });
  await put(['k', 'old']);
  await press(page, 'Offset 0 of partition 0');
  await eventually(shownValue).toBe('old');
  const heads = await open(page.url().replace(/messages.*/, 'heads'));
  await heads.getByRole('searchbox', { name: 'Key' }).fill('k ');
  await press(heads, 'Look up');
  await heads.reload();
  await eventually(() => cellsOf(heads, 'Heads')).toHaveLength(1);

  await service.advanceClock(120_000);
  await heads.getByText(`${stream.name} has no head`).waitFor();
  expect(await cellsOf(heads, 'Heads')).toEqual([]);
  await page.getByText('Retention has dropped this message').waitFor();
  await page.getByText('Retention has dropped every message').waitFor();
});

test('a stream of a million messages is tailed, jumped into and searched, a page at a time', async () => {
  const { page, service, stream, values, shownValue } = await openMessages({ profile: 'open' });
  const startMs = Date.UTC(2026, 0, 1);
  for (let batch = 0; batch < 1000; batch++) {
    const messages = Array.from({ length: 1000 }, (_, index) => ({
      key: null,
      value: Buffer.from(`<${batch * 1000 + index}>`),
    }));
    await service.writer.append(stream, 0, [encodeBatch(messages, startMs + batch * 1000)], { via: 'kafka' });
  }
  await eventually(async () => (await values())[0]).toBe('<999999>');
  expect((await values()).length).toBeLessThanOrEqual(300);

  await submitDialog(page, 'Jump to', { Offset: '123456' });
  await eventually(shownValue).toBe('<123456>');
  await submitDialog(page, 'Jump to', { 'Or time': '2026-01-01T09:10:01' });
  await eventually(shownValue).toBe('<601000>');

  await page.getByLabel('Contains').fill('<3>');
  await press(page, 'Filter');
  await eventually(values).toEqual(['<3>']);
  await page.getByText('1,000,000 messages searched').waitFor();
});
