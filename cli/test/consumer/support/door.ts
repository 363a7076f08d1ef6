import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/**
 * A door before a Kafka port. While it is shut, clients connect but their TLS handshakes get no answer, and
 * opening it lets them all go on at the same moment.
 */
export async function startDoor(innerPort) {
  const sockets = new Set();
  let waiting: unknown[] | undefined;
  const letIn = (client) => {
    const broker = connect({ host: '127.0.0.1', port: innerPort(), noDelay: true });
    broker.on('error', () => client.destroy()).pipe(client);
    client.on('close', () => broker.destroy()).pipe(broker);
  };
  const server = createServer({ noDelay: true }, (client) => {
    sockets.add(client);
    client.on('error', () => {}).on('close', () => sockets.delete(client));
    if (waiting) waiting.push(client);
    else letIn(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const shut = () => {
    waiting = [];
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: server.address().port,
    shut,
    waitingCount: () => waiting?.length ?? 0,
    open() {
      for (const client of waiting ?? []) letIn(client);
      waiting = undefined;
    },
    close() {
      shut();
      server.close();
    },
  };
}
