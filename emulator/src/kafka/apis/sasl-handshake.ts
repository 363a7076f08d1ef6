import { api } from '../api.ts';
import { KafkaRefusal } from '../errors.ts';
import { message } from '../wire/message.ts';
import { errorCode } from '../wire/shared-fields.ts';
import { array, string } from '../wire/types.ts';

export const SaslHandshake = message({
  name: 'SaslHandshake',
  key: 17,
  versions: [0, 1],
  request: { mechanism: string },
  response: { errorCode, mechanisms: array(string) },
});

const mechanisms = ['PLAIN'];

/** Chooses how to log in. OCI has only PLAIN. */
export const saslHandshake = api(SaslHandshake, {
  isOpenBeforeLogin: true,
  handle({ mechanism }, exchange) {
    if (mechanisms.includes(mechanism)) {
      exchange.session.awaitedToken = exchange.header.version === 0 ? 'bare' : 'wrapped';
      return { mechanisms };
    }
    exchange.hangUp = 'after-reply';
    const explanation = `A client asked to log in with ${mechanism}. It needs sasl.mechanism=PLAIN.`;
    return { mechanisms, ...exchange.fail(new KafkaRefusal('UNSUPPORTED_SASL_MECHANISM', explanation)) };
  },
});
