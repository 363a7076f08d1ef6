import { DataFolder, type Disk, decodeBatch, encodeBatch, type Log } from '../../../src/log/index.ts';

export const NOW = { appendedAtMs: 1000, maxSegmentOffsets: Infinity };

export async function openFolder(disk: Disk, path = '/data') {
  const warnings: string[] = [];
  const folder = await DataFolder.open({ path, disk, warn: (message) => warnings.push(message) });
  return { folder, warnings };
}

export async function openLog(disk: Disk, path?: string) {
  const opened = await openFolder(disk, path);
  return { ...opened, log: await opened.folder.openLog('a') };
}

export function batchOf(values: string[], timestampMs = 0) {
  return encodeBatch(
    values.map((value) => ({ key: null, value: Buffer.from(value) })),
    timestampMs,
  );
}

export async function recordsOf(log: Log, fromOffset = log.startOffset) {
  const records: { offset: number; value: string }[] = [];
  for (let offset = fromOffset; offset < log.endOffset; offset = records[records.length - 1].offset + 1) {
    const batches = await log.read(offset, 100_000);
    if (batches.length === 0) throw new Error(`Nothing was read at ${offset}, before the end`);
    for (const record of batches.flatMap(({ bytes }) => decodeBatch(bytes))) {
      records.push({ offset: record.offset, value: String(record.value) });
    }
  }
  return records;
}

export async function valuesOf(log: Log, fromOffset?: number) {
  return (await recordsOf(log, fromOffset)).map(({ value }) => value);
}

export async function openLedger(disk: Disk) {
  const opened = await openFolder(disk);
  return { ...opened, ledger: await opened.folder.openLedger<Record<string, unknown>>('a') };
}
