import { describe, expect, test } from 'vitest';
import { controlForTest } from '../control/support/control.ts';
import { eventually, hasFocus, press, tabTo, useBrowser } from './support/browser.ts';

const open = useBrowser();
const LONG = 'a-very-long-name-for-the-notifications-of-customers-in-western-europe';

describe.each([1280, 960, 400])('at %i px', (width) => {
  async function openBusy(tab) {
    const emulator = await controlForTest({ spec: `${LONG}/${LONG}:2`, profile: 'open' });
    const { endpoint, stream, control, onStream, put, readAs, rest } = emulator;
    await onStream('PATCH', 'settings', { delivery_log_mode: 'all', empty_compaction_head_ttl: 60 });
    await control('POST', 'streams', { poolId: stream.poolId, name: 'other' });
    await control('POST', 'faults', { kind: 'offset-gap', stream: stream.id });
    await put(...Array.from({ length: 30 }, (_, at) => [`${at % 2}/${LONG}/${at}/${LONG}`, `{"n":${at}}`]));
    await readAs(LONG, LONG);
    await rest('GET', 'messages');
    const page = await open(`${endpoint}/#/streams/${stream.id}/${tab}`, {
      viewport: { width, height: 700 },
    });
    return { ...emulator, page };
  }

  test('nothing on any page lies off to the side', async () => {
    const { page, endpoint, stream } = await openBusy('messages');
    const tab = (name) => `streams/${stream.id}/${name}`;
    for (const [path, sign] of [
      ['', 'Largest lag'],
      [tab('messages?offset=12'), 'Download'],
      [tab('groups'), 'Times out in'],
      [tab('charts'), 'cursor is required'],
      [tab('deliveries?offset=12'), 'pending'],
      [tab('heads'), 'Since'],
      [tab('settings'), 'Segment size'],
      [`pools/${stream.poolId}`, 'kcat.conf'],
      ['refusals', 'cursor is required'],
      ['faults', 'Slow creation'],
    ]) {
      await page.goto(`${endpoint}/#/${path}`);
      await page.getByText(sign).first().waitFor({ state: 'attached' });
      const overflowing = await page.locator('body *').evaluateAll((elements) =>
        elements
          .filter((element) => {
            const frame = element.parentElement.closest('.card') ?? document.body;
            return element.getBoundingClientRect().right > frame.getBoundingClientRect().right + 1;
          })
          .map(({ tagName }) => tagName),
      );
      expect(overflowing, path).toEqual([]);
    }
  });

  test('the focused row stays in view, and keeps the focus when its message is closed', async () => {
    const { page } = await openBusy('messages');
    const rows = page.getByRole('button', { name: /^Offset \d+ of/ });
    const panel = page.getByRole('region', { name: /^Offset/ });
    const isInView = (row) =>
      row.evaluate((button) => {
        const { x, y, height } = button.getBoundingClientRect();
        return document.elementFromPoint(x + 1, y + height / 2) === button;
      });
    await tabTo(rows.first());
    for (const [keys, index] of [
      [Array(12).fill('ArrowDown'), 12],
      [['End'], 29],
      [['Home', 'ArrowDown'], 1],
    ]) {
      for (const key of keys) await page.keyboard.press(key);
      await panel.getByRole('button', { name: 'Download' }).waitFor();
      await eventually(() => isInView(rows.nth(index))).toBe(true);
      expect(await hasFocus(rows.nth(index))).toBe(true);
    }

    await page.getByLabel('Contains').focus();
    await page.evaluate(() => scrollTo(0, 0));
    await tabTo(rows.nth(1));
    expect(await isInView(rows.nth(1))).toBe(true);

    await tabTo(panel.getByRole('button', { name: 'Hex' }));
    await page.keyboard.press('Escape');
    await panel.waitFor({ state: 'detached' });
    expect(await hasFocus(rows.nth(1))).toBe(true);
    await rows.nth(8).click();
    await eventually(() => isInView(rows.nth(8))).toBe(true);
    await press(panel, 'Close');
    await panel.waitFor({ state: 'detached' });
    expect(await hasFocus(rows.nth(8))).toBe(true);
  });
});
