import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startEmulator } from 'headway-oci/emulator';
import { recordSale, takingsPence } from './till.mjs';

async function openShop(t) {
  const emulator = await startEmulator({ streams: ['shop/sales:1'] });
  t.after(() => emulator.close());
  const streamUrl = `${emulator.endpoint}/20180418/streams/${emulator.env().OCI_STREAM_ID}`;
  return { emulator, streamUrl };
}

test('the takings are the sum of the sales', async (t) => {
  const { streamUrl } = await openShop(t);
  await recordSale(streamUrl, { id: 'tea', pence: 250 });
  await recordSale(streamUrl, { id: 'bun', pence: 150 });
  assert.equal(await takingsPence(streamUrl), 400);
});

test('a sale whose reply is lost is counted once', async (t) => {
  const { emulator, streamUrl } = await openShop(t);
  emulator.faults.add({ kind: 'lose-reply', count: 1 });
  await recordSale(streamUrl, { id: 'tea', pence: 250 });
  assert.equal(await takingsPence(streamUrl), 250);
});
