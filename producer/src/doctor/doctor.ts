import { createLogger, hideSecrets, type Settings, SettingsError, terminalText } from '@headway/common';
import { checksOfBroker } from './broker.ts';
import { checkDns, checkSettings, checkTcp, checkTfl, type Server, serversOf } from './checks.ts';

export interface DoctorOptions {
  /** Loading them is the first check. */
  loadSettings: () => Settings;
  print: (line: string) => void;
  signal: AbortSignal;
}

/** Checks each thing that the producer needs, in the order it needs them, and throws at the first failure. */
export async function runDoctor({ loadSettings, print, signal }: DoctorOptions): Promise<void> {
  const report = (mark: string, name: string, text: string) =>
    print(`${mark.padEnd(5)}${name.padEnd(10)}${terminalText(hideSecrets(text))}`);

  async function check<Result>(
    name: string,
    run: () => Result | Promise<Result>,
    describe: (result: Result) => string = String,
  ) {
    try {
      const result = await run();
      report('ok', name, describe(result));
      return result;
    } catch (error) {
      signal.throwIfAborted();
      const isSettings = error instanceof SettingsError;
      for (const problem of isSettings ? error.problems : [(error as Error).message])
        report('FAIL', name, problem);
      throw Object.assign(new Error(`The ${name} check failed`), {
        exitCode: isSettings ? error.exitCode : 1,
      });
    }
  }

  const settings = await check(
    'settings',
    () => checkSettings(loadSettings()),
    () => 'all present and well formed',
  );
  const logger = createLogger(settings.LOG_LEVEL);
  await check('TfL', () => checkTfl(settings, logger, signal));
  await check('DNS', () => onAny(serversOf(settings), checkDns));
  await check('TCP', () => onAny(serversOf(settings), checkTcp));
  const visit = checksOfBroker({ settings, logger, signal });
  await check('TLS', async () => (await visit).tls());
  await check('login', async () => (await visit).login());
  await check('topic', async () => (await visit).topic());
}

/** One bootstrap server is enough. If none will do, the first one's trouble is told. */
function onAny(servers: Server[], check: (server: Server) => Promise<string>): Promise<string> {
  return Promise.any(servers.map(check)).catch(({ errors }: AggregateError) => Promise.reject(errors[0]));
}
