/** A write or a read failed. A failed write is never visible, and the next one may succeed. */
export class StorageError extends Error {
  override name = 'StorageError';
}

export function isDiskFull(error: unknown): boolean {
  const code = error instanceof StorageError && (error.cause as NodeJS.ErrnoException | undefined)?.code;
  return code === 'ENOSPC' || code === 'EDQUOT';
}

/** Stored bytes are not the ones that were written. The file is left as it is. */
export class DamageError extends StorageError {
  override name = 'DamageError';
  readonly path: string;

  constructor(path: string, detail: string) {
    super(`${path} is damaged: ${detail}`);
    this.path = path;
  }
}

export type BadBatchReason =
  'corrupt' | 'invalid' | 'too-large' | 'unsupported-compression' | 'unsupported-format';

/** A client sent a record batch that cannot be stored. */
export class BadBatchError extends Error {
  override name = 'BadBatchError';
  readonly reason: BadBatchReason;

  constructor(reason: BadBatchReason, message: string) {
    super(message);
    this.reason = reason;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
