import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { createServer as createTlsServer, TLSSocket, type Server as TlsServer } from 'node:tls';
import type { Certificates } from './certificates.ts';

/** No Kafka frame starts with this byte: its size would be over 350 MB. */
const TLS_HANDSHAKE = 0x16;
const MAX_CONNECTIONS = 10_000;
const GREETING_TIMEOUT_MS = 60_000;

export interface Address {
  host: string;
  port: number;
}

export interface ListenerOptions extends Address {
  /** What clients are told to connect to. By default, whatever each of them did connect to. */
  advertised?: Partial<Address>;
  certificates(): Promise<Certificates>;
  onConnection(socket: Socket, advertised: Address): void;
  onTlsFailure(error: Error): void;
}

export interface Listener {
  port: number;
  close(): Promise<void>;
}

/** One port that takes both TLS and plain connections. */
export async function listen(options: ListenerOptions): Promise<Listener> {
  const sockets = new Set<Socket>();
  let tlsServer: Promise<TlsServer> | undefined;

  const accept = (socket: Socket) =>
    options.onConnection(socket, { ...addressUsedBy(socket), ...options.advertised });
  const startTls = async () => {
    const { serverPem } = await options.certificates();
    const settings = { key: serverPem, cert: serverPem, handshakeTimeout: GREETING_TIMEOUT_MS };
    return createTlsServer(settings, accept).on('tlsClientError', (error, socket) => {
      options.onTlsFailure(error);
      socket.destroy();
    });
  };

  // Half-open, since a producer that wants no replies may hang up as soon as it has sent its last request.
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
    const drop = () => socket.destroy();
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    socket.on('error', drop).on('end', drop).setTimeout(GREETING_TIMEOUT_MS, drop);
    socket.once('data', (greeting: Buffer) => {
      socket.pause().off('end', drop).setTimeout(0, drop).unshift(greeting);
      if (greeting[0] !== TLS_HANDSHAKE) return accept(socket);
      tlsServer ??= startTls();
      tlsServer.then(
        (secure) => socket.destroyed || secure.emit('connection', socket),
        (error: Error) => options.onTlsFailure(error) ?? drop(),
      );
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(
    server.listen({ host: options.host, port: options.port, backlog: MAX_CONNECTIONS }),
    'listening',
  );

  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

/** Over TLS the client says which name it dialled, and will check the certificate against the one it is told. */
function addressUsedBy(socket: Socket): Address {
  const dialled = socket instanceof TLSSocket && 'servername' in socket ? socket.servername : undefined;
  const host = typeof dialled === 'string' && dialled !== '' ? dialled : unmapped(socket.localAddress);
  return { host, port: socket.localPort ?? 0 };
}

/** A socket that listens on `::` shows IPv4 addresses in IPv6 form. */
export function unmapped(address = ''): string {
  return address.replace(/^::ffff:(?=\d+\.)/, '');
}
