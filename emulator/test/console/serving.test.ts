import { expect, test } from 'vitest';
import { controlForTest } from '../control/support/control.ts';

test('the page and all that it links to come from the emulator, under a strict policy', async () => {
  const { call } = await controlForTest();
  const page = await call('GET', '/');
  expect(page.headers.get('content-security-policy')).toContain("default-src 'none'");
  expect(page.headers.get('content-security-policy')).not.toContain('unsafe');

  const links = [...page.body.matchAll(/(?:href|src)="(.*?)"/g)].map(([, link]) => link);
  const files = await Promise.all(links.map((link) => call('GET', `/${link}`)));
  expect(files.map(({ headers }) => headers.get('content-type').split(';')[0])).toEqual([
    'image/svg+xml',
    'text/css',
    'text/javascript',
  ]);
  for (const { body } of files) expect(body).not.toBe('');
});
