import { api } from '../api.ts';
import { message } from '../wire/message.ts';
import { errorCode, errorMessage } from '../wire/shared-fields.ts';
import { bytes, int64, NO_BYTES } from '../wire/types.ts';

// v1 adds the session's lifetime, and v2 only changes the encoding.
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
    const outcome = await exchange.attempt(() => ({ token: exchange.session.logIn(token) }));
    if ('errorCode' in outcome) exchange.hangUp = 'after-reply';
    return outcome;
  },
});
