import { mkdtemp, rm } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pino } from 'pino';
import { isSameHost, localHostname, parseAddress } from './addresses.ts';
import { ANY_PASSWORD, clientSettings } from './client-settings.ts';
import { registerControl } from './control/index.ts';
import { type Certificates, openCertificates, startKafka } from './kafka/index.ts';
import { DataFolder, realDisk, unsyncedDisk } from './log/index.ts';
import type { EmulatorOptions } from './options.ts';
import { createHttpServer, registerRest } from './rest/index.ts';
import { openService, parseStreamSpec, type Service, StreamingError } from './streams/index.ts';

export { ocid, StreamingError } from './streams/index.ts';

export interface Server {
  service: Service;
  port: number;
  kafkaPort: number;
  endpoint: string;
  bootstrapServers: string;
  /** Made on first use, since a new CA takes longer than all the rest of the start. */
  certificates(): Promise<Certificates>;
  close(): Promise<void>;
}

type CleanUp = () => Promise<unknown>;

/** Opens the data, then the Kafka port, then the HTTP port. If a step fails, those before it are undone. */
export async function startServer(options: EmulatorOptions): Promise<Server> {
  const cleanUps: CleanUp[] = [];
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= runBackwards(cleanUps));
  try {
    return { ...(await start(options, (cleanUp) => cleanUps.push(cleanUp))), close };
  } catch (error) {
    await Promise.allSettled([close()]);
    throw error;
  }
}

async function start(
  options: EmulatorOptions,
  onClose: (cleanUp: CleanUp) => void,
): Promise<Omit<Server, 'close'>> {
  const { host = '127.0.0.1', profile = 'oci', authToken, logger = pino({ level: 'silent' }) } = options;
  const fixtures = options.streams?.map(parseStreamSpec);
  const external = externalListener(options);
  const allowedHosts = [...(options.allowedHosts ?? []), host, external?.advertised?.host ?? host];

  const folder = await openFolder(options, (message) => logger.warn(message), onClose);
  const service = await openService({ folder, profile, logger, fixtures });
  onClose(() => service.close());

  let issued: Promise<Certificates> | undefined;
  const certificates = () =>
    (issued ??= openCertificates(folder, allowedHosts).catch((error) => {
      issued = undefined;
      throw error;
    }));
  onClose(() => Promise.allSettled([issued]));

  const kafka = await startKafka({
    service,
    host,
    port: options.kafkaPort ?? 0,
    external,
    authToken,
    certificates,
  });
  onClose(() => kafka.close());
  const bootstrapServers = (hostname: string) =>
    external && isSameHost(hostname, external.advertised?.host ?? 'localhost')
      ? (options.kafkaExternalAddress ?? `localhost:${kafka.externalPort}`)
      : `${hostname}:${kafka.port}`;

  const app = createHttpServer({ allowedHosts, logger });
  onClose(() => app.close());
  registerRest(app, { service, bootstrapServers });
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
  await app.listen({ host, port: options.port ?? 0 });

  const { port } = app.server.address() as AddressInfo;
  const hostname = localHostname(host);
  return {
    service,
    port,
    kafkaPort: kafka.port,
    endpoint: `http://${hostname}:${port}`,
    bootstrapServers: `${hostname}:${kafka.port}`,
    certificates,
  };
}

async function openFolder(
  { dataDir, ephemeral = dataDir === undefined }: EmulatorOptions,
  warn: (message: string) => void,
  onClose: (cleanUp: CleanUp) => void,
): Promise<DataFolder> {
  if (ephemeral && dataDir !== undefined) {
    throw new StreamingError(
      'invalid',
      'An ephemeral emulator uses a temporary folder, so it takes no data folder',
    );
  }
  const path = dataDir === undefined ? await mkdtemp(join(tmpdir(), 'headway-emulator-')) : resolve(dataDir);
  if (dataDir === undefined) onClose(() => rm(path, { recursive: true, force: true }));
  const folder = await DataFolder.open({ path, disk: ephemeral ? unsyncedDisk : realDisk, warn });
  onClose(() => folder.close());
  return folder;
}

function externalListener({ kafkaExternalPort: port, kafkaExternalAddress: address }: EmulatorOptions) {
  if (port !== undefined)
    return { port, advertised: address === undefined ? undefined : parseAddress(address) };
  if (address === undefined) return undefined;
  throw new StreamingError('invalid', 'An external Kafka address needs an external Kafka port to listen on');
}

/** Runs every clean-up, even after one has failed. */
async function runBackwards(cleanUps: CleanUp[]): Promise<void> {
  const errors: unknown[] = [];
  for (const cleanUp of cleanUps.toReversed()) await cleanUp().catch((error) => errors.push(error));
  if (errors.length > 0) throw errors[0];
}
