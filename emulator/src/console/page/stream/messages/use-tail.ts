import { useEffect, useMemo, useState } from 'preact/hooks';
import { type BrowseQuery, type BrowseResult, post } from '../../api.ts';
import { POLL_MS } from '../../state/loading.ts';
import { Tail } from './tail.ts';

export type Filter = Pick<BrowseQuery, 'partition' | 'key' | 'text'>;

/** A tail that lasts as long as `key`. Its steps run one at a time, and stop when it is replaced. */
export function useTail(key: string, streamId: string, filter: Filter, isLive: boolean) {
  const [, setRenders] = useState(0);
  const session = useMemo(() => {
    const render = () => setRenders((renders) => renders + 1);
    const stop = new AbortController();
    const tail = new Tail(async (query) => {
      stop.signal.throwIfAborted();
      return post<BrowseResult>(`streams/${streamId}/browse`, { ...filter, ...query });
    }, render);
    const status = { isLoading: true, error: undefined as string | undefined };
    let last = Promise.resolve();

    /** A quiet step shows no sign of loading, which would flicker once a second. */
    const run = (step: () => Promise<unknown>, { isQuiet = false } = {}) => {
      last = last.then(async () => {
        status.isLoading ||= !isQuiet;
        status.error = await step().then(
          () => undefined,
          (error: Error) => error.message,
        );
        status.isLoading = false;
        render();
      });
      return last;
    };
    return { tail, status, run, stop };
  }, [key]);

  useEffect(() => () => session.stop.abort(), [session]);

  useEffect(() => {
    if (!isLive) return;
    let timer = 0;
    const pause = new AbortController();
    const follow = async () => {
      await session.run(() => session.tail.follow(pause.signal), { isQuiet: true });
      if (!pause.signal.aborted) timer = window.setTimeout(follow, POLL_MS);
    };
    follow();
    return () => {
      pause.abort();
      clearTimeout(timer);
    };
  }, [session, isLive]);

  return session;
}
