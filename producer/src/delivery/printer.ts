import type { Writable } from 'node:stream';
import { terminalJson } from '@headway/common';
import type { Publisher } from './publisher.ts';

/** The publisher of a dry run: each value as one line. */
export function printer(output: Writable): Publisher {
  let offset = 0;
  return {
    connect: async () => undefined,
    close: async () => {},
    async send(messages) {
      // In JSON a line break can only be white space, as in a saved board that was indented.
      const lines = messages.map(({ value }) => `${terminalJson(String(value).replace(/[\r\n]\s*/g, ''))}\n`);
      const failure = await new Promise<Error | null | undefined>((done) =>
        output.write(lines.join(''), done),
      );
      if (failure) throw failure;
      return { acknowledged: messages.map((_, index) => ({ index, partition: 0, offset: offset++ })) };
    },
  };
}
