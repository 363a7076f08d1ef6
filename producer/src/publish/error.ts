export class KafkaError extends Error {
  override readonly name = 'KafkaError';

  constructor(
    message: string,
    readonly kind: 'passing' | 'login-refused' | 'no-topic' = 'passing',
  ) {
    super(message);
  }
}
