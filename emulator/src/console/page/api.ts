export type { BrowseQuery, BrowseResult, Positions } from '../../control/browse/browse.ts';
export type { MessageRow } from '../../control/browse/rows.ts';
export type { AttemptView } from '../../control/deliveries.ts';
export type { GroupFigures } from '../../control/figures.ts';
export type { HeadView } from '../../control/heads.ts';
export type { Overview, PoolOverview, StreamOverview } from '../../control/overview.ts';
export type { MessageDetail } from '../../control/routes/messages.ts';
export type { Fault, Operation, Refusal, SettingsObject } from '../../streams/index.ts';

const TIMEOUT_MS = 60_000;

export type Query = Record<string, string | number | undefined>;

/** Calls a route under `/_emulator/`. A refusal is thrown, with the emulator's own words. */
export async function request(method: string, path: string, body?: unknown): Promise<Response> {
  const response = await fetch(`_emulator/${path}`, {
    method,
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error((await response.json()).message);
  return response;
}

export async function get<Reply>(path: string, query: Query = {}): Promise<Reply> {
  return (await request('GET', withQuery(path, query))).json();
}

export async function post<Reply>(path: string, body: unknown): Promise<Reply> {
  return (await request('POST', path, body)).json();
}

/** Leaves out what is undefined or empty. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${path}?${search}` : path;
}
