import { type EmulatorProcess, STREAM_ID } from '../programs/emulator.ts';
import { call } from './http.ts';
import type { RestStream } from './rest-stream.ts';

export function ociStream({ endpoint }: EmulatorProcess): RestStream {
  const url = `${endpoint}/20180418/streams/${STREAM_ID}`;
  return {
    preparePut(values) {
      const body = JSON.stringify({ messages: values.map((value) => ({ key: btoa('key'), value })) });
      return async () => {
        const { entries, failures } = JSON.parse((await call(`${url}/messages`, body)).text);
        return entries.length - failures;
      };
    },

    async openReader(limit) {
      const start = JSON.stringify({ partition: '0', type: 'TRIM_HORIZON' });
      let cursor = JSON.parse((await call(`${url}/cursors`, start)).text).value;
      return async () => {
        const { text, headers } = await call(`${url}/messages?limit=${limit}&cursor=${cursor}`);
        cursor = headers['opc-next-cursor'];
        return JSON.parse(text).length;
      };
    },
  };
}
