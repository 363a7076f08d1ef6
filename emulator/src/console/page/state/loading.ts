import { useEffect, useRef, useState } from 'preact/hooks';
import { Unreachable } from '../api.ts';

export const POLL_MS = 1000;

/** Fires after the page has changed something, so that what is polled shows it at once. */
const changes = new EventTarget();

export interface Loaded<Value> {
  /** The last one that came. It outlasts an outage, but not a refusal. */
  value?: Value;
  /** Why the emulator refused. */
  error?: string;
  isUnreachable?: boolean;
}

/** Loads again whenever `key` changes, until the emulator answers, and then `everyMs` after each answer. */
export function useLoaded<Value>(key: string, load: () => Promise<Value>, everyMs?: number): Loaded<Value> {
  const [state, setState] = useState<Loaded<Value> & { key?: string }>({});
  useEffect(() => {
    let timer = 0;
    let latestRun = 0;
    const run = async () => {
      clearTimeout(timer);
      const thisRun = ++latestRun;
      const outcome: Loaded<Value> = await load().then(
        (value) => ({ value }),
        (error: Error) => (error instanceof Unreachable ? { isUnreachable: true } : { error: error.message }),
      );
      if (thisRun !== latestRun) return;
      setState((before) => ({ ...(outcome.isUnreachable && before.key === key && before), ...outcome, key }));
      const waitMs = outcome.isUnreachable ? POLL_MS : everyMs;
      if (waitMs) timer = window.setTimeout(run, waitMs);
    };
    run();
    if (everyMs) changes.addEventListener('change', run);
    return () => {
      latestRun++;
      clearTimeout(timer);
      changes.removeEventListener('change', run);
    };
  }, [key, everyMs]);
  return state.key === key ? state : {};
}

/** Runs one change at a time, and keeps the reason if it is refused. */
export function useAction() {
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  // A second click can come before the first has been rendered.
  const isRunning = useRef(false);
  const run = async (action: () => unknown) => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error: (error as Error).message });
    }
    isRunning.current = false;
    changes.dispatchEvent(new Event('change'));
  };
  return { ...state, run };
}
