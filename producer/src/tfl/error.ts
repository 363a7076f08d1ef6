/** A board that could not be had. The message never quotes TfL's body, which can echo the key. */
export class TflError extends Error {
  override readonly name = 'TflError';

  constructor(
    message: string,
    /** Only `passing` trouble is worth another attempt straight away. */
    readonly kind: 'passing' | 'lasting' | 'key-refused' | 'unknown-id' = 'passing',
  ) {
    super(message);
  }
}
