import { randomInt } from 'node:crypto';
import { api } from '../api.ts';
import { InitProducerId } from '../messages/records.ts';
import { noIdempotence, noTransactions } from '../unsupported.ts';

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
