import { randomInt } from 'node:crypto';
import { idempotenceRefusal } from '../../streams/index.ts';
import { api } from '../api.ts';
import { noTransactions } from '../unsupported.ts';
import { message } from '../wire/message.ts';
import { errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { int16, int32, int64, nullableString } from '../wire/types.ts';

// v1 is answered before a throttle, v2 only changes the encoding, v3 sends the producer's current id and
// epoch, and v4 has an error for a fenced producer.
export const InitProducerId = message({
  name: 'InitProducerId',
  key: 22,
  versions: [0, 4],
  flexibleSince: 2,
  request: {
    transactionalId: nullableString,
    transactionTimeoutMs: int32,
    producerId: int64.since(3).or(-1),
    producerEpoch: int16.since(3).or(-1),
  },
  response: { throttleTimeMs, errorCode, producerId: int64.or(-1), producerEpoch: int16.or(-1) },
});

/** Names an idempotent producer. Ids are random, so that none is given twice across restarts. */
export const initProducerId = api(InitProducerId, {
  isOffered: (limits) => !idempotenceRefusal(limits),
  errors: { unsupported: 'UNSUPPORTED_VERSION' },
  intent: () => ({ operation: 'metadata' }),
  handle: ({ transactionalId }, exchange) =>
    exchange.attempt(() => {
      const refusal = idempotenceRefusal(exchange.service.limits);
      if (refusal) throw refusal;
      if (transactionalId) throw noTransactions();
      return { producerId: randomInt(2 ** 47), producerEpoch: 0 };
    }),
});
