import type { Settings } from '@headway/common';
import type { Agents } from 'got';

export async function proxyAgents({ HTTPS_PROXY, HTTP_PROXY, NO_PROXY = '' }: Settings): Promise<Agents> {
  if (!HTTPS_PROXY && !HTTP_PROXY) return {};
  // The library looks only in the environment, and these may have come from a file.
  process.env.https_proxy = HTTPS_PROXY?.reveal() ?? '';
  process.env.http_proxy = HTTP_PROXY?.reveal() ?? '';
  process.env.no_proxy = NO_PROXY;
  const { ProxyAgent } = await import('proxy-agent');
  const agent = new ProxyAgent();
  return { http: agent, https: agent };
}
