import { mkdtemp, rm } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pino } from 'pino';
import { isSameHost, localHostname, parseAddress } from './addresses.ts';
import { ANY_PASSWORD, type ClientSettings, clientSettings } from './client-settings.ts';
import { registerControl } from './control/index.ts';
import { type Certificates, openCertificates, startKafka } from './kafka/index.ts';
import { writeEnvFile } from './library/env-file.ts';
import { readPublicKey } from './library/public-key.ts';
import { readSeed, seeding } from './library/seeds.ts';
import { sharingCertificates } from './library/shared-certificates.ts';
import { DataFolder, realDisk, unsyncedDisk } from './log/index.ts';
import { type CheckedOptions, checkOptions, type EmulatorOptions } from './options.ts';
import { createHttpServer, registerRest } from './rest/index.ts';
import { openService, parseStreamSpec, type Service } from './streams/index.ts';

export { ocid, StreamingError } from './streams/index.ts';

export interface Server {
  service: Service;
  port: number;
  kafkaPort: number;
  endpoint: string;
  bootstrapServers: string;
  /** Made on first use, since a new CA takes longer than all the rest of the start. */
  certificates(): Promise<Certificates>;
  /** With the password, so only for whoever started the emulator. */
  loginSettings(caPath: string, pool?: string): ClientSettings & { KAFKA_PASSWORD: string };
  close(): Promise<void>;
}

type CleanUp = () => Promise<unknown>;

/** Opens the data, then the Kafka port, then the HTTP port. If a step fails, those before it are undone. */
export async function startServer(options: EmulatorOptions): Promise<Server> {
  const cleanUps: CleanUp[] = [];
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= runBackwards(cleanUps));
  try {
    return { ...(await start(checkOptions(options), (cleanUp) => cleanUps.push(cleanUp))), close };
  } catch (error) {
    await Promise.allSettled([close()]);
    throw error;
  }
}

async function start(
  options: CheckedOptions,
  onClose: (cleanUp: CleanUp) => void,
): Promise<Omit<Server, 'close'>> {
  const { host, profile, authToken, logger = pino({ level: 'silent' }) } = options;
  const fixtures = options.streams.map(parseStreamSpec);
  const seeds = await Promise.all(options.seed.map(readSeed));
  const publicKey = options.publicKey === undefined ? undefined : await readPublicKey(options.publicKey);
  const external = externalListener(options);
  const allowedHosts = [...options.allowedHosts, host, external?.advertised?.host ?? host];

  const folder = await openFolder(options, (message) => logger.warn(message), onClose);
  const service = await openService({ folder, profile, logger, fixtures, prepare: seeding(seeds, fixtures) });
  onClose(() => service.close());

  const keeper = options.dataDir === undefined ? sharingCertificates(folder) : folder;
  let issued: Promise<Certificates> | undefined;
  const certificates = () =>
    (issued ??= openCertificates(keeper, allowedHosts).catch((error) => {
      issued = undefined;
      throw error;
    }));
  onClose(() => Promise.allSettled([issued]));

  const kafka = await startKafka({
    service,
    host,
    port: options.kafkaPort,
    external,
    authToken,
    publicKey,
    certificates,
  });
  onClose(() => kafka.close());
  const bootstrapServers = (hostname: string) =>
    external && isSameHost(hostname, external.advertised?.host ?? 'localhost')
      ? (options.kafkaExternalAddress ?? `localhost:${kafka.externalPort}`)
      : `${hostname}:${kafka.port}`;

  const app = createHttpServer({ allowedHosts, logger });
  onClose(() => app.close());
  registerRest(app, { service, bootstrapServers, publicKey });
  registerControl(app, {
    service,
    caPem: async () => (await certificates()).caPem,
    async clientSettings(pool, httpHost) {
      const endpoint = new URL(`http://${httpHost}`);
      const addresses = {
        endpoint: endpoint.origin,
        bootstrapServers: bootstrapServers(endpoint.hostname),
        caPath: (await certificates()).caPath,
      };
      // Anyone who can reach this port gets these, so an auth token is never among them.
      return {
        ...clientSettings(service, addresses, pool),
        ...(!authToken && { KAFKA_PASSWORD: ANY_PASSWORD }),
      };
    },
  });
  await app.listen({ host, port: options.port });

  const { port } = app.server.address() as AddressInfo;
  const hostname = localHostname(host);
  const addresses = { endpoint: `http://${hostname}:${port}`, bootstrapServers: `${hostname}:${kafka.port}` };
  const loginSettings = (caPath: string, pool?: string) => ({
    ...clientSettings(service, { ...addresses, caPath }, pool),
    KAFKA_PASSWORD: authToken ?? ANY_PASSWORD,
  });
  if (options.envOut !== undefined) {
    onClose(await writeEnvFile(options.envOut, loginSettings((await certificates()).caPath)));
  }
  return { service, port, kafkaPort: kafka.port, ...addresses, certificates, loginSettings };
}

async function openFolder(
  { dataDir, ephemeral = dataDir === undefined }: CheckedOptions,
  warn: (message: string) => void,
  onClose: (cleanUp: CleanUp) => void,
): Promise<DataFolder> {
  const path = dataDir === undefined ? await mkdtemp(join(tmpdir(), 'headway-emulator-')) : resolve(dataDir);
  if (dataDir === undefined) onClose(() => rm(path, { recursive: true, force: true }));
  const folder = await DataFolder.open({ path, disk: ephemeral ? unsyncedDisk : realDisk, warn });
  onClose(() => folder.close());
  return folder;
}

function externalListener({ kafkaExternalPort: port, kafkaExternalAddress: address }: CheckedOptions) {
  if (port === undefined) return undefined;
  return { port, advertised: address === undefined ? undefined : parseAddress(address) };
}

/** Runs every clean-up, even after one has failed. */
async function runBackwards(cleanUps: CleanUp[]): Promise<void> {
  const errors: unknown[] = [];
  for (const cleanUp of cleanUps.toReversed()) await cleanUp().catch((error) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}
