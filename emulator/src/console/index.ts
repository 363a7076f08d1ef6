import type { FastifyInstance } from 'fastify';
import type { PageFiles } from './bundle-page.ts';

/** The page shows clients' text. Even if some became markup, it could run nothing and reach nobody. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

const FILES = [
  { url: '/', name: 'index.html', type: 'text/html' },
  { url: '/_emulator/console/main.js', name: 'main.js', type: 'text/javascript' },
  { url: '/_emulator/console/styles.css', name: 'styles.css', type: 'text/css' },
  { url: '/_emulator/console/icon.svg', name: 'icon.svg', type: 'image/svg+xml' },
];

/** Serves the page, which is loaded only when it is first asked for. */
export function registerConsole(app: FastifyInstance): void {
  let files: Promise<PageFiles> | undefined;
  for (const { url, name, type } of FILES) {
    app.get(url, async (_, reply) => {
      files ??= import('./bundle-page.ts').then(({ bundlePage }) => bundlePage());
      const text = (await files)[name];
      return reply
        .type(`${type}; charset=utf-8`)
        .headers({ 'content-security-policy': CONTENT_SECURITY_POLICY, 'cache-control': 'no-cache' })
        .send(text);
    });
  }
}
