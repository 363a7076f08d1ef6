import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';

export interface Reply {
  text: string;
  headers: IncomingHttpHeaders;
}

/** GETs, or POSTs a body. Plain node:http and no SDK, so that the client's share of the time is small. */
export async function call(
  url: string,
  body?: string,
  headers: OutgoingHttpHeaders = {},
  method = body ? 'POST' : 'GET',
): Promise<Reply> {
  const options = { method, ...(body && { headers: { 'content-type': 'application/json', ...headers } }) };
  const [response] = (await once(request(url, options).end(body), 'response')) as [IncomingMessage];
  const text = Buffer.concat(await response.toArray()).toString();
  if (Number(response.statusCode) >= 300) throw new Error(`${url} answered ${response.statusCode}: ${text}`);
  return { text, headers: response.headers };
}
