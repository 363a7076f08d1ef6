import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { RestError } from './rest-error.ts';

/** The name in a Host header, with no port or brackets. */
function hostName(host: string): string {
  return host
    .replace(/:\d*$/, '')
    .replace(/^\[(.*)]$/, '$1')
    .toLowerCase();
}

/**
 * Keeps web pages out, since REST need not be signed. A page on another origin gives itself away in
 * Origin; one that has pointed its own name at this machine, in Host. No page can do that with an address.
 */
export function originGuard(allowedHosts: readonly string[]): (headers: IncomingHttpHeaders) => void {
  const names = new Set(['localhost', ...allowedHosts.map(hostName)]);
  return ({ host = '', origin }) => {
    const name = hostName(host);
    if (!names.has(name) && !isIP(name)) {
      const advice = 'start the emulator with --allow-host, or allowedHosts, to accept it';
      throw new RestError(403, 'NotAllowed', `The host name ${JSON.stringify(name)} is refused: ${advice}`);
    }
    if (origin !== undefined && origin.replace(/^https?:\/\//, '') !== host) {
      throw new RestError(403, 'NotAllowed', 'Requests from a web page on another origin are refused');
    }
  };
}
