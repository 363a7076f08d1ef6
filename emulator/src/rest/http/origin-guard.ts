import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { RestError } from './rest-error.ts';

/** The name in a Host header, with no port or brackets. */
export function hostName(host: string): string {
  return host
    .replace(/:\d*$/, '')
    .replace(/^\[(.*)]$/, '$1')
    .toLowerCase();
}

/**
 * Keeps web pages out, since REST asks for no signature. A page on another origin gives itself away in
 * Origin; one that has pointed its own name at this machine, in Host. No page can do that with an address.
 */
export function originGuard(allowedHosts: readonly string[]): (headers: IncomingHttpHeaders) => void {
  const names = new Set(['localhost', ...allowedHosts.map(hostName)]);
  return ({ host = '', origin }) => {
    const name = hostName(host);
    if (!names.has(name) && !isIP(name)) {
      throw new RestError(403, 'NotAllowed', `${JSON.stringify(name)} is not among the allowed host names`);
    }
    if (origin !== undefined && origin.replace(/^https?:\/\//, '') !== host) {
      throw new RestError(403, 'NotAllowed', 'Requests from a web page on another origin are refused');
    }
  };
}
