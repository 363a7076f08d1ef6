import { useEffect, useState } from 'preact/hooks';
import { type Query, withQuery } from '../api.ts';

/** The address after `#`, so that every view can be linked to, and Back works. Each visit has a new one. */
export interface Route {
  path: string[];
  /** What is empty is left out. */
  query: Partial<Record<string, string>>;
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = () => setRoute(currentRoute());
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

function currentRoute(): Route {
  const [path = '', ...search] = location.hash.slice(1).split('?');
  return {
    path: path.split('/').filter(Boolean),
    query: Object.fromEntries([...new URLSearchParams(search.join('?'))].filter(([, value]) => value)),
  };
}

export function streamLink(streamId: string, tab = 'messages', query: Query = {}): string {
  return withQuery(`#/streams/${streamId}/${tab}`, query);
}

/** Visits the link, afresh if the page is there already. */
export function go(link: string): void {
  if (link === location.hash) dispatchEvent(new HashChangeEvent('hashchange'));
  else location.hash = link;
}

/** Puts what the page already shows into the address. It is no visit, and no step for Back. */
export function remember(link: string): void {
  history.replaceState(null, '', link);
}
