import { parseSettings } from '@headway/common';
import { expect, test } from 'vitest';
import { startStream } from '../../testing/stream.ts';
import { TopicConsumer } from '../src/kafka/topic-consumer.ts';

test('a failed login is a warning, unless our own closing cut it off', async (context) => {
  const { env } = await startStream(context);
  const warningsAround = async (isClosing) => {
    const warnings = [];
    const logger = { debug() {}, info() {}, warn: (...parts) => warnings.push(parts) };
    const reader = { settings: parseSettings(env), logger, signal: context.signal };
    const consumer = await TopicConsumer.open({ 'group.id': 'readers' }, reader);
    const closed = isClosing && consumer.close();
    // The real race is lost about one time in twelve, so the client's report of it is replayed.
    consumer.client.emit('event.log', { severity: 3, fac: 'FAIL', message: 'SASL handshake failed' });
    await (closed || consumer.close());
    return warnings;
  };
  expect(await warningsAround(false)).toHaveLength(1);
  expect(await warningsAround(true)).toEqual([]);
});
