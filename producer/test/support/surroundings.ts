import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '@headway/common';
import { onTestFinished } from 'vitest';

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'headway-producer-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function recordingLogger(level = 'info') {
  const entries = [];
  const logger = createLogger(level, { write: (line) => entries.push(JSON.parse(line)) });
  return { logger, entries, logged: (pattern) => entries.filter(({ msg }) => pattern.test(msg)) };
}
