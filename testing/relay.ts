import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** A mapped port, as Docker makes one. It keeps what each client sent through it. */
export async function startRelay(targetPort) {
  const sent = [];
  const sockets = [];
  const server = createServer({ noDelay: true }, (client) => {
    const broker = connect({ host: '127.0.0.1', port: targetPort(), noDelay: true });
    const chunks = [];
    sent.push(chunks);
    sockets.push(client, broker);
    client.on('data', (chunk) => chunks.push(chunk));
    client.on('error', () => broker.destroy()).pipe(broker);
    broker.on('error', () => client.destroy()).pipe(client);
  });
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, sent };
}
