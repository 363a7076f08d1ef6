import { SettingsError } from '@headway/common';
import { StreamingError } from '@headway/emulator/server';

/** Puts an emulator's failure to start in the terms of the command line. */
export function explainFailure(error: NodeJS.ErrnoException & { port?: number }): never {
  if (error instanceof StreamingError) throw new SettingsError([error.explanation]);
  if (error.code !== 'EADDRINUSE') throw error;
  throw new Error(
    `Port ${error.port} is in use. Stop what is using it, or choose another with --port or --kafka-port.`,
  );
}
