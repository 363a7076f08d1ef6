import { type Overview, request, type SettingsObject, type StreamOverview } from '../api.ts';
import type { Sample } from '../state/history.ts';
import type { Route } from '../state/route.ts';

export interface TabProps {
  overview: Overview;
  stream: StreamOverview;
  samples: Sample[];
  route: Route;
}

export function changeSettings(stream: StreamOverview, changes: Partial<SettingsObject>) {
  return request('PATCH', `streams/${stream.id}/settings`, changes);
}
