import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MESSAGE_BYTES, messageValue } from '../data/message.ts';
import { requireCount, secondsTaken } from '../rounds.ts';
import type { Scope } from '../scope.ts';
import { TOPIC } from './emulator.ts';
import { Program } from './process.ts';

/** By default kcat gives up after 5, and it may be connecting behind a thousand other clients. */
const METADATA_WAIT_SEC = 60;

export interface MessageFile {
  path: string;
  count: number;
  sizeMB: number;
}

/** One message a line, for kcat to send. */
export async function writeMessageFile(scope: Scope, count: number): Promise<MessageFile> {
  const path = join(await scope.folder(), 'messages.txt');
  await writeFile(path, Buffer.alloc(count * (MESSAGE_BYTES + 1), `${messageValue()}\n`), { flush: true });
  return { path, count, sizeMB: (count * MESSAGE_BYTES) / 1e6 };
}

/** Seconds until every message is acknowledged. */
export function kcatWrite(scope: Scope, brokers: string, file: MessageFile): Promise<number> {
  return secondsTaken(() =>
    kcat(scope, brokers, ['-P', '-t', TOPIC, '-p', '0', '-l', file.path]).succeeded(),
  );
}

/** Seconds to read `count` messages from the start. kcat exits only when it has that many. */
export function kcatRead(scope: Scope, brokers: string, count: number): Promise<number> {
  // By default librdkafka stops fetching for a second whenever 64 MB wait in its queue.
  const queue = ['-X', 'queued.min.messages=1000000', '-X', 'queued.max.messages.kbytes=1000000'];
  const args = ['-C', '-t', TOPIC, '-p', '0', '-o', 'beginning', '-c', `${count}`, ...queue];
  return secondsTaken(() => kcat(scope, brokers, args).succeeded());
}

export async function requireStored(scope: Scope, brokers: string, count: number): Promise<void> {
  let endOffset = Number.NaN;
  await kcat(scope, brokers, ['-Q', '-t', `${TOPIC}:0:-1`], (line) => {
    endOffset = Number(/offset (\d+)/.exec(line)?.[1]);
  }).succeeded();
  requireCount('stored messages', endOffset, count);
}

function kcat(scope: Scope, brokers: string, args: string[], onLine?: (line: string) => void): Program {
  return new Program(scope, ['kcat', '-b', brokers, '-m', `${METADATA_WAIT_SEC}`, ...args], { onLine });
}
