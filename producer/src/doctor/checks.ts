import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect } from 'node:net';
import { type Logger, loadKafkaClient, type Settings, SettingsError } from '@headway/common';
import { Connection } from '../publish/connection.ts';
import { KafkaError } from '../publish/error.ts';
import { checkCodec } from '../publish/kafka.ts';
import { TflClient } from '../tfl/client.ts';
import { TflError } from '../tfl/error.ts';

// Each check resolves with what it found, or throws the likely cause and the fix.

const TIMEOUT_SEC = 6;

export interface Server {
  host: string;
  port: number;
}

export async function checkSettings(settings: Settings): Promise<Settings> {
  checkCodec(await loadKafkaClient(), settings);
  return settings;
}

export async function checkTfl(settings: Settings, logger: Logger, signal: AbortSignal): Promise<string> {
  const impatient = { ...settings, TFL_RETRIES: Math.min(settings.TFL_RETRIES, 1) };
  const client = new TflClient(impatient, logger, TIMEOUT_SEC * 1000);
  try {
    const { fetched } = await client.fetchBoard(signal);
    const key = settings.TFL_APP_KEY ? 'the key was accepted' : 'no key, so at most 50 calls a minute';
    return `${fetched} rows from ${settings.TFL_BASE_URL}; ${key}`;
  } catch (error) {
    if (!(error instanceof TflError) || error.kind === 'lasting') throw error;
    if (error.kind === 'key-refused') throw new SettingsError([error.message]);
    throw new Error(
      `${error.message}. Check TFL_BASE_URL and the way out to it, or try later if TfL is down.`,
    );
  }
}

export function serversOf({ KAFKA_BOOTSTRAP_SERVERS = '' }: Settings): Server[] {
  return KAFKA_BOOTSTRAP_SERVERS.split(',').map((server) => {
    const colon = server.lastIndexOf(':');
    return { host: server.slice(0, colon).replace(/[[\]]/g, ''), port: Number(server.slice(colon + 1)) };
  });
}

export async function checkDns({ host }: Server): Promise<string> {
  const { address } = await lookup(host).catch(({ code }) => {
    throw new Error(
      `${host} does not resolve (${code}). Copy KAFKA_BOOTSTRAP_SERVERS again from the stream pool's Kafka ` +
        "connection settings. A private pool's name resolves only inside its VCN.",
    );
  });
  return `${host} is ${address}`;
}

export async function checkTcp({ host, port }: Server): Promise<string> {
  const socket = connect({ host, port });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(TIMEOUT_SEC * 1000) });
    return `${host} answers on port ${port}`;
  } catch (error) {
    throw new Error(
      (error as NodeJS.ErrnoException).code === 'ECONNREFUSED'
        ? `Nothing listens at ${host}:${port}. Start the broker, or correct KAFKA_BOOTSTRAP_SERVERS (OCI uses 9092).`
        : `No answer from ${host}:${port}. Check that a route and the egress rules let TCP out to that port.`,
    );
  } finally {
    socket.destroy();
  }
}

/**
 * TLS, the login and the topic are judged from one attempt by the producer's own Kafka client.
 * Node's TLS would not do: it trusts other authorities.
 */
export async function visitBroker(settings: Settings, logger: Logger, signal: AbortSignal) {
  const { KAFKA_SECURITY_PROTOCOL: protocol, KAFKA_TOPIC, KAFKA_USERNAME } = settings;
  const impatient = { ...settings, KAFKA_TIMEOUT_SEC: Math.min(settings.KAFKA_TIMEOUT_SEC, TIMEOUT_SEC) };
  const connection = new Connection(await loadKafkaClient(), impatient, logger, {
    'allow.auto.create.topics': false,
  });
  let partitions: number[] = [];
  let failure: KafkaError | undefined;
  try {
    partitions = await connection.open(signal);
    // This reaches each partition's leader, which need not be the bootstrap server.
    await connection.endOffsets(partitions, signal);
  } catch (error) {
    if (!(error instanceof KafkaError)) throw error;
    failure = error;
  } finally {
    await connection.close();
  }

  return {
    tls(): string {
      if (!protocol.endsWith('SSL')) return `not used, as KAFKA_SECURITY_PROTOCOL is ${protocol}`;
      if (failure?.kind !== 'passing' || partitions.length > 0) return 'the certificate is trusted';
      // A broker hangs up on a client that does not log in, and that is for the next check to say.
      if (protocol === 'SSL' && !/SSL handshake|certificate/.test(failure.message))
        return 'no fault was reported';
      const fix = /certificate|ssl\.ca\.location/.test(failure.message)
        ? "Set KAFKA_SSL_CA_LOCATION to the PEM file of the broker's authority, and use a host name that its certificate lists."
        : 'Check the port, and that the broker expects this KAFKA_SECURITY_PROTOCOL.';
      throw new Error(`${failure.message}. ${fix}`);
    },
    login(): string {
      if (failure?.kind === 'login-refused') throw failure;
      if (failure?.kind === 'passing' && partitions.length === 0) {
        throw new Error(`${failure.message}. Check KAFKA_SECURITY_PROTOCOL: OCI expects SASL_SSL.`);
      }
      return protocol.startsWith('SASL') ? `accepted for ${KAFKA_USERNAME}` : 'none is needed';
    },
    topic(): string {
      if (failure?.kind === 'no-topic') throw failure;
      if (failure)
        throw new Error(`${failure.message}. Check the address that the broker advertises for itself.`);
      return `${KAFKA_TOPIC} has ${partitions.length} partition(s)`;
    },
  };
}
