import { once } from 'node:events';
import { createServer, request } from 'node:http';

/** A proxy for plain HTTP that wants this `user:password`, and keeps the addresses that it forwarded. */
export async function startForwardProxy(login) {
  const forwarded = [];
  const server = createServer((incoming, reply) => {
    const { url, headers } = incoming;
    if (headers['proxy-authorization'] !== `Basic ${btoa(login)}`) return reply.writeHead(407).end();
    if (new URL(url).hostname !== '127.0.0.1') return reply.writeHead(403).end();
    forwarded.push(url);
    request(url, { headers }, (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers)))
      .on('error', () => reply.destroy())
      .end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, forwarded, close: () => server.close() };
}
