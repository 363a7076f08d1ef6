import { api } from '../api.ts';
import { KafkaRefusal } from '../errors.ts';
import { SaslAuthenticate } from '../messages/session.ts';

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
