import { Kafka, logLevel } from 'kafkajs';
import { FetchHttpClient, NoRetryConfigurationDetails } from 'oci-common';
import { StreamAdminClient, StreamClient } from 'oci-streaming';
import type { Addresses } from './emulator-process.ts';

export type Clients = ReturnType<typeof clientsOf>;

/** Oracle's SDK and KafkaJS. Neither retries, so that a retry cannot make up for a lost write. */
export function clientsOf({ endpoint, bootstrapServers }: Addresses) {
  const unsigned = { httpClient: new FetchHttpClient(null) };
  const configuration = { retryConfiguration: NoRetryConfigurationDetails };
  return {
    rest: Object.assign(new StreamClient(unsigned, configuration), { endpoint }),
    admin: Object.assign(new StreamAdminClient(unsigned, configuration), { endpoint }),
    kafka: new Kafka({
      brokers: [bootstrapServers],
      logLevel: logLevel.NOTHING,
      connectionTimeout: 30_000,
      retry: { retries: 0 },
    }),
    async control(method: string, path: string, body?: object) {
      const headers = body && { 'content-type': 'application/json' };
      const response = await fetch(`${endpoint}/_emulator/${path}`, {
        method,
        headers,
        body: JSON.stringify(body),
      });
      if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
      return response.json();
    },
  };
}

export const toBase64 = (text: string) => Buffer.from(text).toString('base64');
export const fromBase64 = (base64: string) => Buffer.from(base64, 'base64').toString();

export async function* messagesIn({ rest }: Clients, streamId: string, partition: number) {
  const createCursorDetails = { partition: String(partition), type: 'TRIM_HORIZON' };
  let cursor = (await rest.createCursor({ streamId, createCursorDetails })).cursor.value;
  for (;;) {
    const { items, opcNextCursor } = await rest.getMessages({ streamId, cursor });
    if (items.length === 0) return;
    for (const { offset, value } of items) yield { offset, value: fromBase64(value) };
    cursor = opcNextCursor;
  }
}
