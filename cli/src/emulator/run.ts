import { createLogger, loadVariables, parseSettings, type Variables } from '@headway/common';
import { type Server, startServer } from '@headway/emulator/server';
import { explainFailure } from './failure.ts';
import { paceHeapGrowth } from './heap-growth.ts';
import { type EmulatorFlags, emulatorOptions } from './options.ts';

/** Serves for as long as the work takes, then closes the data folder in good order. */
export async function withEmulator(
  { dotenv, ...flags }: EmulatorFlags & { dotenv?: string },
  work: (server: Server, variables: Variables) => Promise<unknown>,
): Promise<void> {
  paceHeapGrowth();
  const variables = loadVariables(dotenv);
  // The rest of a `.env` is the producer's, and a mistake in it is not the emulator's concern.
  const logger = createLogger(parseSettings({ LOG_LEVEL: variables.LOG_LEVEL }).LOG_LEVEL);
  const options = emulatorOptions(flags, variables);

  const server = await startServer({ ...options, logger }).catch(explainFailure);
  try {
    // With a data folder, ca.pem is there for clients from the start.
    if (options.dataDir !== undefined) await server.certificates();
    const { endpoint, bootstrapServers, port, kafkaPort } = server;
    const login = options.authToken === undefined ? 'any password' : 'the auth token';
    logger.info(
      { endpoint, bootstrapServers, port, kafkaPort },
      `The emulator is ready: REST and the console at ${endpoint}, Kafka at ${bootstrapServers} (profile ${options.profile}, ${login}, data in ${options.dataDir ?? 'a temporary folder'})`,
    );
    await work(server, variables);
  } finally {
    await server.close();
  }
}
