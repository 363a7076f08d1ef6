import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import type { Certificates } from './certificates.ts';

/** No Kafka frame starts with this byte: its size would be over 350 MB. */
const TLS_HANDSHAKE = 0x16;
const MAX_CONNECTIONS = 10_000;
const GREETING_TIMEOUT_MS = 60_000;
const FAREWELL_MS = 250;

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
  let secureContext: SecureContext | undefined;

  function track(socket: Socket): void {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
  }

  async function welcome(plain: Socket): Promise<void> {
    const greeting = await nextEvent(plain, 'data');
    plain.unshift(greeting);
    let socket = plain;
    if (greeting[0] === TLS_HANDSHAKE) {
      try {
        const { serverPem } = await options.certificates();
        secureContext ??= createSecureContext({ key: serverPem, cert: serverPem });
        if (plain.destroyed) return;
        socket = new TLSSocket(plain, { isServer: true, secureContext }).on('error', () => plain.destroy());
        await nextEvent(socket, 'secure');
        sockets.delete(plain);
        track(socket);
      } catch (error) {
        options.onTlsFailure(error as Error);
        throw error;
      }
    }
    options.onConnection(socket, { ...addressUsedBy(socket), ...options.advertised });
  }

  // Half-open, since a producer that wants no replies may hang up as soon as it has sent its last request.
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
    const drop = () => socket.destroy();
    const deadline = setTimeout(drop, GREETING_TIMEOUT_MS).unref();
    track(socket.on('error', drop));
    welcome(socket)
      .catch(drop)
      .finally(() => clearTimeout(deadline));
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
      await Promise.all([closed, ...[...sockets].map(hangUp)]);
    },
  };
}

/** Closing with input unread would reset the connection, so the client is given a moment to close its side. */
async function hangUp(socket: Socket): Promise<void> {
  const deadline = setTimeout(() => socket.destroy(), FAREWELL_MS);
  await new Promise((resolve) => socket.on('close', resolve).removeAllListeners('data').resume().end());
  clearTimeout(deadline);
}

/** Fails if the client hangs up first. */
function nextEvent(socket: Socket, event: 'data' | 'secure'): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const hungUp = () => reject(new Error('the client hung up'));
    socket.once('error', reject).once('end', hungUp).once('close', hungUp);
    socket.once(event, (chunk: Buffer) => {
      // Paused at once, so that no input is missed before its reader is in place.
      socket.pause();
      resolve(chunk);
    });
  });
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
