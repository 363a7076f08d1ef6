import { createLogger } from '@headway/common';

export function recordingLogger(level = 'info') {
  const entries = [];
  const logger = createLogger(level, { write: (line) => entries.push(JSON.parse(line)) });
  return { logger, entries, logged: (pattern) => entries.filter(({ msg }) => pattern.test(msg)) };
}
