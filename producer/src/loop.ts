import { type Settings, SettingsError } from '@headway/common';
import { backoffMs, pause } from './backoff.ts';
import type { Pipeline } from './pipeline.ts';
import { KafkaError } from './publish/error.ts';
import type { TflClient } from './tfl/client.ts';
import { TflError } from './tfl/error.ts';
import type { PollReport, Watch } from './watch/watch.ts';

/** After a stop, a board that is being sent gets this long to finish. */
const FLUSH_MS = 4500;
/** A refused login or key needs a person, and hammering can get the account locked. */
const REFUSED_BACKOFF_SEC = { start: 5, max: 600 };

export interface LoopOptions {
  settings: Settings;
  /** Stops the polling. */
  signal: AbortSignal;
  /** Stop after this many polls, and fail if the last one did. */
  polls?: number;
  /** Awaited after each poll that got through. */
  onPoll?: (report: PollReport) => unknown;
}

export async function pollUntilStopped(
  tfl: TflClient,
  pipeline: Pipeline,
  watch: Watch,
  options: LoopOptions,
) {
  const { settings, signal, polls, onPoll } = options;
  const deadline = delayed(signal, FLUSH_MS);
  let hasFetched = false;
  let failures = 0;

  /** Its own function, so that a board's memory is let go before the wait for the next. */
  async function poll(iter: number, startedMs: number): Promise<PollReport> {
    const board = await tfl.fetchBoard(signal);
    hasFetched = true;
    signal.throwIfAborted();
    const outcome = await pipeline.publish(board, Date.now(), deadline);
    return watch.polled(iter, board, outcome, performance.now() - startedMs);
  }

  /** Throws if the run must end. Otherwise returns how long to wait. */
  function recover(error: Error, iter: number): number {
    const kind = error instanceof TflError || error instanceof KafkaError ? error.kind : undefined;
    if (kind === 'key-refused' && !hasFetched) throw new SettingsError([error.message]);
    if (iter === polls || (polls && kind === 'login-refused')) throw error;

    failures++;
    const waitMs =
      kind === 'login-refused' || kind === 'key-refused'
        ? backoffMs(failures, REFUSED_BACKOFF_SEC.start, REFUSED_BACKOFF_SEC.max)
        : backoffMs(failures, settings.TFL_BACKOFF_START, settings.POLL_ERROR_BACKOFF_MAX);
    watch.failed(error, failures, Math.max(waitMs, tfl.waitMs));
    return waitMs;
  }

  for (let iter = 1; !signal.aborted; iter++) {
    const startedMs = performance.now();
    const retryMs = await poll(iter, startedMs).then(
      async (report) => {
        failures = 0;
        await onPoll?.(report);
        return 0;
      },
      (error) => (signal.aborted ? 0 : recover(error, iter)),
    );
    if (iter === polls) return;
    const intervalLeftMs = startedMs + settings.POLL_INTERVAL_SEC * 1000 - performance.now();
    await pause(Math.max(intervalLeftMs, retryMs, tfl.waitMs), signal);
  }
}

function delayed(signal: AbortSignal, delayMs: number): AbortSignal {
  const later = new AbortController();
  signal.addEventListener('abort', () => setTimeout(() => later.abort(), delayMs).unref(), { once: true });
  return later.signal;
}
