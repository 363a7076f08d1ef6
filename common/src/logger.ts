import { createRequire } from 'node:module';
import { type DestinationStream, type LevelWithSilent, type Logger, pino } from 'pino';
import { hideSecrets } from './secret.ts';
import { terminalText } from './terminal-text.ts';

export type { Logger };

/** Logs to stderr: readable on a terminal, JSON lines otherwise. No line can hold a secret. */
export function createLogger(level: LevelWithSilent = 'info', destination = stderr()): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      hooks: { streamWrite: hideSecretsInValues },
    },
    destination,
  );
}

/** One line per entry, for people. A message must therefore make sense without its fields. */
export function readableDestination(fileDescriptor: 1 | 2): DestinationStream {
  // Loaded here, because a service that logs JSON never needs it.
  const pretty: typeof import('pino-pretty') = createRequire(import.meta.url)('pino-pretty');
  return pretty({
    destination: fileDescriptor,
    sync: true,
    hideObject: true,
    translateTime: 'SYS:HH:MM:ss',
    messageFormat: (entry, messageKey) => terminalText(String(entry[messageKey] ?? '')),
  });
}

/** The names of fields and the JSON around them are ours, and stay whole even if a password spells one. */
function hideSecretsInValues(line: string): string {
  if (hideSecrets(line) === line) return line;
  const entry = JSON.parse(line, (_, value) => (typeof value === 'string' ? hideSecrets(value) : value));
  return `${JSON.stringify(entry)}\n`;
}

function stderr(): DestinationStream {
  return process.stderr.isTTY ? readableDestination(2) : pino.destination({ dest: 2, sync: true });
}
