import { api } from '../api.ts';
import { KafkaRefusal } from '../errors.ts';
import { message } from '../wire/message.ts';
import { errorCode, errorMessage } from '../wire/shared-fields.ts';
import { bytes, int64, NO_BYTES } from '../wire/types.ts';

export const SaslAuthenticate = message({
  name: 'SaslAuthenticate',
  key: 36,
  versions: [0, 2],
  flexibleSince: 2,
  request: { token: bytes },
  response: { errorCode, errorMessage, token: bytes.or(NO_BYTES), sessionLifetimeMs: int64.since(1).or(0) },
});

/** Logs in to a stream pool. A failure ends the connection. */
export const saslAuthenticate = api(SaslAuthenticate, {
  isOpenBeforeLogin: true,
  async handle({ token }, exchange) {
    const failure = await exchange.attempt(() => {
      if (!exchange.session.awaitedToken) {
        throw new KafkaRefusal('ILLEGAL_SASL_STATE', 'A client sent SaslAuthenticate before SaslHandshake.');
      }
      exchange.session.logIn(token);
      return undefined;
    });
    if (failure) exchange.hangUp = 'after-reply';
    return { ...failure };
  },
});
