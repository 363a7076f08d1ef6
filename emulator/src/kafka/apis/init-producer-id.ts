import { randomInt } from 'node:crypto';
import { api } from '../api.ts';
import { noIdempotence, noTransactions } from '../unsupported.ts';
import { message } from '../wire/message.ts';
import { errorCode, throttleTimeMs } from '../wire/shared-fields.ts';
import { int16, int32, int64, nullableString } from '../wire/types.ts';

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
  intent: () => ({ operation: 'metadata' }),
  handle: ({ transactionalId }, exchange) =>
    exchange.attempt(() => {
      if (exchange.service.limits.profile === 'oci') throw noIdempotence('UNSUPPORTED_VERSION');
      if (transactionalId) throw noTransactions();
      return { producerId: randomInt(2 ** 47), producerEpoch: 0 };
    }),
});
