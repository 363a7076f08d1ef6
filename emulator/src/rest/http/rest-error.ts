import { StorageError } from '../../log/index.ts';
import { type ErrorKind, InjectedError, MissingField, StreamingError } from '../../streams/errors.ts';
import { MIB } from '../../streams/limits.ts';

export interface ErrorReply {
  status: number;
  code: string;
  message: string;
}

/** A refusal that only HTTP has, so that no kind of domain error fits it. */
export class RestError extends StreamingError {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super('invalid', message);
  }
}

export const invalidParameter = (message: string) => new StreamingError('invalid', message);
export const missingParameter = (field: string) => new MissingField(field);
export const unparsableBody = (reason: string) =>
  new StreamingError('invalid', 'Unable to parse JSON body', reason);
export const bodyTooLarge = (limitBytes: number) =>
  new StreamingError('too-large', `Request size is limited to ${limitBytes / MIB} MiB`);

/** Any other kind is a 400 InvalidParameter. */
const REPLIES: Partial<Record<ErrorKind, [status: number, code: string]>> = {
  'over-quota': [400, 'LimitExceeded'],
  'not-found': [404, 'NotAuthorizedOrNotFound'],
  // Not IncorrectState, which the SDKs would retry for minutes.
  'name-taken': [409, 'Conflict'],
  conflict: [409, 'Conflict'],
  'stale-etag': [412, 'NoEtagMatch'],
  throttled: [429, 'TooManyRequests'],
};

const NOT_AUTHENTICATED = {
  status: 401,
  code: 'NotAuthenticated',
  message: 'The required information to complete authentication was not provided or was incorrect.',
};

/** OCI's answer to an error. There is none for a bug. */
export function replyTo(error: Error & { code?: string; statusCode?: number }): ErrorReply | undefined {
  const { message, statusCode = 500 } = error;
  if (error instanceof InjectedError) return error.reply;
  if (error instanceof RestError) return error;
  if (error instanceof StreamingError && error.kind === 'not-authenticated') return NOT_AUTHENTICATED;
  if (error instanceof MissingField) return { status: 400, code: 'MissingParameter', message };
  if (error instanceof StreamingError) {
    const [status, code] = REPLIES[error.kind] ?? [400, 'InvalidParameter'];
    return { status, code, message };
  }
  if (error instanceof StorageError) return { status: 500, code: 'InternalServerError', message };
  if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') return replyTo(bodyTooLarge(MIB));
  // Fastify's own refusals, such as a URL that cannot be decoded.
  return statusCode < 500 ? replyTo(invalidParameter(message)) : undefined;
}
