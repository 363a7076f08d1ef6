import { expect, test } from 'vitest';
import { MAX_ATTEMPTS_PER_STREAM } from '../../src/streams/extensions/deliveries.ts';
import { openTestService } from '../support/service.ts';

test('a full delivery log drops its oldest attempts', async () => {
  const { service, stream: created } = await openTestService();
  await service.settings.patch(created.id, { delivery_log_mode: 'all' });
  const stream = service.streams.get(created.id);
  const deliver = (offset) =>
    service.deliveries.delivered(stream, {
      group: 'g',
      member: 'm',
      via: 'rest',
      partition: 0,
      firstOffset: offset,
      lastOffset: offset,
    });
  for (let offset = 0; offset < MAX_ATTEMPTS_PER_STREAM + 5; offset++) await deliver(offset);
  const attempts = service.deliveries.of(stream);
  expect(attempts).toHaveLength(MAX_ATTEMPTS_PER_STREAM);
  expect(attempts[0].firstOffset).toBe(5);
});
