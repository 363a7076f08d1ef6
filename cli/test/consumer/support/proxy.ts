import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** Stands before the REST API, records the requests, and lets `tamper` change each batch that a get returns. */
export async function startProxy({ onTestFinished }, endpoint, tamper = (messages, _requests) => messages) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = (await text(request)) || undefined;
    requests.push({ method, url, headers, body });
    const reply = await fetch(endpoint + url, {
      method,
      body,
      headers: { 'content-type': 'application/json' },
    });
    const isBatch = reply.ok && method === 'GET' && url.includes('/messages');
    const answer = isBatch ? JSON.stringify(tamper(await reply.json(), requests)) : await reply.text();
    response
      .writeHead(reply.status, [...reply.headers].filter(([name]) => name.startsWith('opc-')).flat())
      .end(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
