/** Aborts on Ctrl-C or SIGTERM, so that a command can finish in good order. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  // `on`, not `once`: npm passes on a Ctrl-C that the terminal has already sent, so it comes twice.
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => controller.abort());
  return controller.signal;
}
