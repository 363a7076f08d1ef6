import { stripVTControlCharacters } from 'node:util';
import { CommanderError } from 'commander';

const FAILURE = 1;
/** sysexits' EX_CONFIG. The systemd units do not restart on it, as only a person can mend settings. */
const BAD_SETTINGS = 78;

/** Ends the command with the error's message, and with its `exitCode` if it has one. */
export function exitWith(error: Error & { exitCode?: number }): never {
  // Commander has printed its own message, or the help that was asked for.
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : BAD_SETTINGS);
  console.error(`headway: ${stripVTControlCharacters(error.message)}`);
  process.exit(error.exitCode ?? FAILURE);
}
