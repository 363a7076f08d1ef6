import type { Scope } from '../scope.ts';
import { Program } from './process.ts';

const SOURCE = `
  const client = new (require('@confluentinc/kafka-javascript').Producer)({ 'test.mock.num.brokers': 1 });
  client.connect({}, (error, { brokers: [{ host, port }] }) => console.log(host + ':' + port));
  setInterval(() => {}, 60_000);
`;

/** librdkafka's in-memory broker, in a process of its own as the emulator is. Gives its address. */
export function startMockCluster(scope: Scope): Promise<string> {
  return new Promise((resolve, reject) => {
    new Program(scope, [process.execPath, '-e', SOURCE], { onLine: resolve }).succeeded().catch(reject);
  });
}
