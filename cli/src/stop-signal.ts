const controller = new AbortController();
let isListening = false;
let received: NodeJS.Signals | undefined;

/** Aborts on Ctrl-C, SIGTERM, SIGHUP or a closed pipe, so that a command can finish in good order. */
export function stopSignal(): AbortSignal {
  // `on`, not `once`: npm passes on a Ctrl-C that the terminal has already sent, so it comes twice.
  if (!isListening) for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, stop);
  isListening = true;
  return stopping;
}

/** The same signal, for code that must not take over the process's signals. */
export const stopping = controller.signal;

export function stop(signal?: NodeJS.Signals): void {
  received ??= signal;
  controller.abort();
}

/** Ends the process as the signal that stopped it would have done, or else as SIGKILL does. */
export function dieOfSignal(): Promise<never> {
  const signal = received ?? 'SIGKILL';
  process.removeAllListeners(signal).kill(process.pid, signal);
  return new Promise(() => {});
}
