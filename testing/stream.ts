import { setTimeout as sleep } from 'node:timers/promises';
import { startEmulator } from '@headway/emulator';

const PUT_SIZE = 500;

export const numbered = (count, first = 0) => Array.from({ length: count }, (_, n) => `message ${first + n}`);

/** An emulator with one stream, until the test ends. */
export async function startStream(
  { onTestFinished },
  { name = 'tfl-arrivals', partitions = 1, ...options } = {},
) {
  const emulator = await startEmulator({ streams: [`pool/${name}:${partitions}`], ...options });
  onTestFinished(() => emulator.close());
  const env = emulator.env();
  const url = `${emulator.endpoint}/20180418/streams/${env.OCI_STREAM_ID}`;

  async function put(values) {
    for (let first = 0; first < values.length; first += PUT_SIZE) {
      const messages = values
        .slice(first, first + PUT_SIZE)
        .map((value) => ({ value: Buffer.from(value).toString('base64') }));
      const headers = { 'content-type': 'application/json' };
      const reply = await fetch(`${url}/messages`, {
        method: 'POST',
        headers,
        body: JSON.stringify({ messages }),
      });
      const result = await reply.json();
      if (result.failures !== 0) throw new Error(`A put failed: ${JSON.stringify(result).slice(0, 300)}`);
    }
  }

  /** How many messages a group has committed, in a stream without gaps. */
  async function committedCount(group) {
    const reply = await fetch(`${url}/groups/${encodeURIComponent(group)}`);
    const { reservations = [] } = await reply.json();
    if (reply.status === 429) return sleep(200).then(() => committedCount(group));
    return reservations.reduce((sum, { committedOffset }) => sum + committedOffset + 1, 0);
  }

  return { emulator, env, put, committedCount };
}
