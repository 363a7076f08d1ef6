interface Parts {
  key: Buffer | null;
  headers?: Record<string, Buffer | null>[];
  value: Buffer | null;
}

/** The bytes of a message that count towards OCI's limits and its price. */
export function sizeOf({ key, headers, value }: Parts): number {
  let sizeBytes = (key?.length ?? 0) + (value?.length ?? 0);
  for (const [name, bytes] of headers?.flatMap(Object.entries) ?? []) {
    sizeBytes += Buffer.byteLength(name) + (bytes?.length ?? 0);
  }
  return sizeBytes;
}
