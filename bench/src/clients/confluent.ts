import { promisify } from 'node:util';
import type { KafkaConsumer, Producer } from '@confluentinc/kafka-javascript';
import { TOPIC } from '../programs/emulator.ts';
import type { Scope } from '../scope.ts';

/** Connects a client for as long as the scope lasts. */
export async function connectClient(scope: Scope, client: Producer | KafkaConsumer): Promise<void> {
  await promisify(client.connect.bind(client))({ topic: TOPIC });
  scope.defer(() => new Promise((resolve) => client.disconnect(resolve)));
}
