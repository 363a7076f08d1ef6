import type { Writable } from 'node:stream';
import { terminalJson } from '@headway/common';
import type { Publisher } from './publisher.ts';

/** The publisher of a dry run: each value as one line. */
export function printer(output: Writable): Publisher {
  return {
    open: async () => ({}),
    close: async () => {},
    async send(messages) {
      const lines = messages.map(({ value }) => `${terminalJson(value)}\n`).join('');
      const failure = await new Promise<Error | null | undefined>((resolve) => output.write(lines, resolve));
      if (failure) throw failure;
      return { acknowledged: messages, endsBefore: {}, endsAfter: {} };
    },
  };
}
