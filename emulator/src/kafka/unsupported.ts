// What Kafka has and OCI Streaming lacks.
import { type ErrorName, KafkaRefusal } from './errors.ts';

export function noIdempotence(errorName: ErrorName): KafkaRefusal {
  return new KafkaRefusal(
    errorName,
    'Idempotent producers are not supported',
    'OCI Streaming has no idempotent producers. Set enable.idempotence=false, or start the emulator with --profile open.',
  );
}

/** With a code on which every client gives up at once. */
export function noTransactions(): KafkaRefusal {
  return new KafkaRefusal(
    'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
    'Transactions are not supported',
    'Neither OCI Streaming nor the emulator has transactions. Remove transactional.id.',
  );
}
