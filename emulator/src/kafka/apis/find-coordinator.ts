import { api } from '../api.ts';
import { NODE_ID } from '../broker.ts';
import { FindCoordinator } from '../messages/membership.ts';
import { noTransactions } from '../unsupported.ts';

const GROUP = 0;

/** Every group's coordinator is this broker. Version 4 asks for many at once. */
export const findCoordinator = api(FindCoordinator, {
  intent: () => ({ operation: 'metadata' }),
  async handle({ keyType, keys }, exchange) {
    const found = await exchange.attempt(() => {
      if (keyType !== GROUP) throw noTransactions();
      return { nodeId: NODE_ID, ...exchange.session.advertised };
    });
    const coordinator = { nodeId: -1, host: '', port: -1, ...found };
    return { ...coordinator, coordinators: keys.map((key) => ({ key, ...coordinator })) };
  },
});
