import { Secret, SettingsError, type Variables } from '@headway/common';
import { readText } from '@headway/common/dotenv';
import type { EmulatorOptions } from '@headway/emulator';
import { portNumber } from '../flags.ts';

export interface EmulatorFlags extends Omit<EmulatorOptions, 'streams' | 'allowedHosts'> {
  stream?: string[];
  allowHost?: string[];
}

/** A flag wins over its variable. The auth token has no flag, as other users can read a command line. */
export function emulatorOptions(
  { stream, allowHost = [], ...flags }: EmulatorFlags,
  variables: Variables,
): EmulatorOptions {
  function read<Value>(name: string, parse: (text: string) => Value): Value | undefined {
    const text = variables[name]?.trim();
    try {
      return text ? parse(text) : undefined;
    } catch (error) {
      throw new SettingsError([`${name}: ${(error as Error).message}`]);
    }
  }

  // An empty file is no token, so that a deployment can always mount one.
  const token = read('EMULATOR_AUTH_TOKEN_FILE', readText)?.trim() || read('EMULATOR_AUTH_TOKEN', String);
  const moreHosts = read('EMULATOR_ALLOWED_HOSTS', (list) => list.split(/[\s,]+/).filter(Boolean)) ?? [];
  return {
    ...flags,
    dataDir: flags.ephemeral ? undefined : flags.dataDir,
    streams: stream,
    allowedHosts: [...allowHost, ...moreHosts],
    kafkaExternalPort: flags.kafkaExternalPort ?? read('EMULATOR_KAFKA_EXTERNAL_PORT', portNumber),
    kafkaExternalAddress: flags.kafkaExternalAddress ?? read('EMULATOR_KAFKA_EXTERNAL_ADDRESS', String),
    // Being a Secret is what keeps it out of the log.
    authToken: token && new Secret(token).reveal(),
  };
}
