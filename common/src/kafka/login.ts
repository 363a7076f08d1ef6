import { hideSecrets } from '../secret.ts';
import type { Settings } from '../settings/load.ts';

/**
 * Whether an `event.log` or `event.error` of the Kafka client says that the login was refused. Errors carry
 * no code. Only the log tells a refusal from a connection that was lost (`Local: …`) during the login.
 */
export function isLoginRefused({ message }: { message: string }): boolean {
  return /authentication failure$|(SASL authentication error|mechanism handshake failed): (?!.*Local: )/i.test(
    message,
  );
}

/** Whether the broker is OCI Streaming, or stands in for it, so that OCI's limits apply. */
export function logsInToStreamPool({ KAFKA_USERNAME = '' }: Settings): boolean {
  return KAFKA_USERNAME.includes('ocid1.streampool.');
}

/** OCI answers every mistake with "Authentication failed", so this says what to look at. */
export function explainRefusedLogin({ KAFKA_USERNAME = '' }: Settings): string {
  return (
    `The broker refused the login. ${describeUsername(KAFKA_USERNAME)} ` +
    "KAFKA_PASSWORD must be one of that user's auth tokens, not the console password."
  );
}

function describeUsername(username: string): string {
  const form =
    'On OCI, KAFKA_USERNAME is tenancy/domain/user/POOL_OCID, or tenancy/user/POOL_OCID without identity domains.';
  const parts = username.split('/');
  if (parts.length < 3 || parts.length > 4) return `${form} Yours has ${parts.length} part(s).`;

  if (!parts.at(-1)?.startsWith('ocid1.streampool.')) {
    return `${form} The last part of yours must be the stream pool's OCID, which starts with ocid1.streampool.`;
  }
  if (parts.slice(0, -1).some((part) => part.startsWith('ocid1.'))) {
    return `${form} The tenancy and the user go by name, not by OCID.`;
  }
  // Quoted only now that it is surely a username, and not a token pasted into the wrong variable.
  const names = parts.length === 3 ? ['tenancy', 'user', 'pool'] : ['tenancy', 'domain', 'user', 'pool'];
  return hideSecrets(`${form} Yours reads: ${parts.map((part, at) => `${names[at]} "${part}"`).join(', ')}.`);
}
