import { StreamingError } from './streams/index.ts';

const LOOPBACK_OF_WILDCARD: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

/** How a client on this machine writes the listening address in a URL. */
export function localHostname(host: string): string {
  const address = LOOPBACK_OF_WILDCARD[host] ?? host;
  // Only an IPv6 address has a colon, and `isIPv6` would take milliseconds to compile its pattern.
  return address.includes(':') ? `[${address}]` : address;
}

export function parseAddress(text: string): { host: string; port: number } {
  const [, name, ipv6, port] = /^(?:([\w.-]+)|\[([\da-f:.]+)\]):(\d+)$/i.exec(text) ?? [];
  const host = name ?? ipv6;
  if (host === undefined || Number(port) < 1 || Number(port) > 65_535) {
    throw new StreamingError(
      'invalid',
      `The external Kafka address must be HOST:PORT, not ${JSON.stringify(text)}`,
    );
  }
  return { host, port: Number(port) };
}

/** Whether a caller who wrote this host name came the way that leads to the external Kafka address. */
export function isSameHost(hostname: string, externalHost: string): boolean {
  const canonical = (host: string) =>
    /^(127\.0\.0\.1|\[?::1\]?)$/.test(host) ? 'localhost' : localHostname(host);
  return canonical(hostname) === canonical(externalHost);
}
