import { useEffect, useState } from 'preact/hooks';

export const POLL_MS = 1000;

/** Fires after the page has changed something, so that what is polled shows it at once. */
const changes = new EventTarget();

export function announceChange(): void {
  changes.dispatchEvent(new Event('change'));
}

export interface Loaded<Value> {
  /** The last one that came. It stays while a later try fails. */
  value?: Value;
  error?: string;
}

/** Loads again whenever `key` changes and, if `isPolled`, a second after each reply. */
export function useLoaded<Value>(
  key: string,
  load: () => Promise<Value>,
  { isPolled = false } = {},
): Loaded<Value> {
  const [state, setState] = useState<Loaded<Value> & { key?: string }>({});
  useEffect(() => {
    let timer = 0;
    let latestRun = 0;
    const run = async () => {
      clearTimeout(timer);
      const thisRun = ++latestRun;
      const outcome = await load().then(
        (value) => ({ value, error: undefined }),
        (error: Error) => ({ error: error.message }),
      );
      if (thisRun !== latestRun) return;
      setState((before) => ({ ...(before.key === key && before), ...outcome, key }));
      if (isPolled) timer = window.setTimeout(run, POLL_MS);
    };
    run();
    if (isPolled) changes.addEventListener('change', run);
    return () => {
      latestRun++;
      clearTimeout(timer);
      changes.removeEventListener('change', run);
    };
  }, [key, isPolled]);
  return state.key === key ? state : {};
}

/** Runs one change at a time, and keeps the reason if it is refused. */
export function useAction() {
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  const run = async (action: () => unknown) => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error: (error as Error).message });
    }
    announceChange();
  };
  return { ...state, run };
}
