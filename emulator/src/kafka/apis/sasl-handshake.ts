import { api } from '../api.ts';
import { KafkaRefusal } from '../errors.ts';
import type { LoginStep } from '../login/mechanism.ts';
import { ociRsaLogin } from '../login/oci-rsa.ts';
import { plainLogin } from '../login/plain.ts';
import { message } from '../wire/message.ts';
import { errorCode } from '../wire/shared-fields.ts';
import { array, string } from '../wire/types.ts';

// v1 has the same fields, and says that the tokens will come in SaslAuthenticate requests.
export const SaslHandshake = message({
  name: 'SaslHandshake',
  key: 17,
  versions: [0, 1],
  request: { mechanism: string },
  response: { errorCode, mechanisms: array(string) },
});

const LOGINS = new Map<string, LoginStep>([
  ['PLAIN', plainLogin],
  ['OCI-RSA-SHA256', ociRsaLogin],
]);
const mechanisms = [...LOGINS.keys()];

/** Chooses how to log in. It has a rate, but meets no faults. */
export const saslHandshake = api(SaslHandshake, {
  isOpenBeforeLogin: true,
  handle({ mechanism }, exchange) {
    const { service, session, header } = exchange;
    exchange.throttle(
      service.gate.allowCall({ operation: 'metadata', via: 'kafka', api: SaslHandshake.name }).throttleMs,
    );
    const login = LOGINS.get(mechanism);
    if (login) {
      session.beginLogin(login, header.version === 0 ? 'bare' : 'wrapped');
      return { mechanisms };
    }
    exchange.hangUp = 'after-reply';
    const explanation = `A client asked to log in with ${mechanism}. It needs sasl.mechanism=${mechanisms.join(' or ')}.`;
    return { mechanisms, ...exchange.fail(new KafkaRefusal('UNSUPPORTED_SASL_MECHANISM', explanation)) };
  },
});
