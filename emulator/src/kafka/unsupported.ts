// What Kafka has and OCI Streaming lacks.
import { KafkaRefusal } from './errors.ts';

/** With a code on which every client gives up at once. */
export function noTransactions(): KafkaRefusal {
  return new KafkaRefusal(
    'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
    'Transactions are not supported',
    'Neither OCI Streaming nor the emulator has transactions. Remove transactional.id.',
  );
}
