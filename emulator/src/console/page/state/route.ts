import { useEffect, useState } from 'preact/hooks';
import { type Query, withQuery } from '../api.ts';

/** The address after `#`, so that every view can be linked to, and Back works. */
export interface Route {
  path: string[];
  query: Partial<Record<string, string>>;
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [path = '', ...search] = hash.slice(1).split('?');
  return {
    path: path.split('/').filter(Boolean),
    query: Object.fromEntries(new URLSearchParams(search.join('?'))),
  };
}

export function streamLink(streamId: string, tab = 'messages', query: Query = {}): string {
  return withQuery(`#/streams/${streamId}/${tab}`, query);
}

export function go(link: string): void {
  location.hash = link;
}
