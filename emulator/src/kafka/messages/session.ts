// What a client sends first: which versions the broker speaks, then the login.
import { message } from '../wire/message.ts';
import { array, bytes, int16, int64, list, NO_BYTES, string } from '../wire/types.ts';
import { errorCode, errorMessage, throttleTimeMs } from './shared-fields.ts';

export const ApiVersions = message({
  name: 'ApiVersions',
  key: 18,
  versions: [0, 4],
  flexibleSince: 3,
  request: { softwareName: string.since(3), softwareVersion: string.since(3) },
  response: {
    errorCode,
    apis: list({ key: int16, firstVersion: int16, lastVersion: int16 }),
    throttleTimeMs: throttleTimeMs.since(1),
  },
});

export const SaslHandshake = message({
  name: 'SaslHandshake',
  key: 17,
  versions: [0, 1],
  request: { mechanism: string },
  response: { errorCode, mechanisms: array(string) },
});

export const SaslAuthenticate = message({
  name: 'SaslAuthenticate',
  key: 36,
  versions: [0, 2],
  flexibleSince: 2,
  request: { token: bytes },
  response: { errorCode, errorMessage, token: bytes.or(NO_BYTES), sessionLifetimeMs: int64.since(1).or(0) },
});
