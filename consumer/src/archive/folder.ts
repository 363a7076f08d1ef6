import { type FileHandle, mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import {
  ARCHIVE_NOTE_KEY,
  type ArchiveNote,
  lockFile,
  readArchiveNote,
  SettingsError,
} from '@headway/common';
import { asyncBufferFromFile, parquetMetadataAsync } from 'hyparquet';
import type { StreamMessage } from '../stream-message.ts';
import { Draft } from './draft.ts';
import { messageTimeMs } from './rows.ts';

const DAY_MS = 86_400_000;
/** A row group's worth. These bound the memory. */
const MAX_HELD_ROWS = 30_000;
const MAX_HELD_BYTES = 32_000_000;

/** Spark skips names that start with a dot, and DuckDB's `*.parquet` those that end otherwise. */
const draftName = (round: number) => `.${round}.draft`;
const fileName = (round: number) => `${String(round).padStart(10, '0')}.parquet`;
const DRAFT_NAME = /^\.(\d+)\.draft$/;
const FILE_NAME = /^(\d{10})\.parquet$/;

/**
 * The archive's files. They are written in numbered rounds, of one file for each date that the round's messages
 * have. Renaming a round's first draft decides it: after a crash, its other drafts are renamed too, and those of
 * an undecided round are deleted.
 */
export class ArchiveFolder {
  /** How many messages wait for the end of the round. */
  draftedCount = 0;
  /** By days since 1970. */
  private readonly drafts = new Map<number, Draft>();
  private held = { rows: 0, bytes: 0 };

  private constructor(
    private readonly dir: string,
    private readonly lock: FileHandle,
    private round: number,
    /** What the newest file said when the folder was opened. A new archive has none. */
    readonly note: ArchiveNote | undefined,
  ) {}

  static async open(dir: string): Promise<ArchiveFolder> {
    const lock = await mkdir(dir, { recursive: true })
      .then(() => lockFile(join(dir, '.lock')))
      .catch((error: Error) => {
        throw new SettingsError([`The archive must be a folder that can be written: ${error.message}`]);
      });
    if (!lock) throw new Error(`Another \`headway archive\` is writing to ${dir}.`);
    try {
      const newest = await recover(dir);
      return new ArchiveFolder(dir, lock, (newest?.round ?? 0) + 1, newest && (await readNote(newest.path)));
    } catch (error) {
      await lock.close();
      throw error;
    }
  }

  add(message: StreamMessage): void {
    const day = Math.floor(messageTimeMs(message) / DAY_MS);
    (this.drafts.get(day) ?? this.startDraft(day)).add(message);
    this.draftedCount++;
    this.held.bytes += sizeBytes(message);
    if (++this.held.rows < MAX_HELD_ROWS && this.held.bytes < MAX_HELD_BYTES) return;
    for (const draft of this.drafts.values()) draft.writeRowGroup();
    this.held = { rows: 0, bytes: 0 };
  }

  /** Makes all that was added durable and visible. Gives the new files. */
  async finishRound(note: ArchiveNote): Promise<string[]> {
    const drafts = [...this.drafts.values()];
    for (const draft of drafts) {
      draft.finish(note);
      await sync(draft.path);
      await sync(dirname(draft.path));
    }
    await sync(this.dir);
    const files: string[] = [];
    for (const { path } of drafts) files.push(await publish(path, this.round));
    this.drafts.clear();
    this.draftedCount = 0;
    this.held = { rows: 0, bytes: 0 };
    this.round++;
    return files;
  }

  /** After a failure, this gives a full disk its space back. What it cannot tidy, the next start will. */
  async close(): Promise<void> {
    if (this.drafts.size > 0) await recover(this.dir).catch(() => {});
    await this.lock.close();
  }

  private startDraft(day: number): Draft {
    const date = new Date(day * DAY_MS).toISOString().slice(0, 10);
    const draft = new Draft(join(this.dir, `date=${date}`, draftName(this.round)));
    this.drafts.set(day, draft);
    return draft;
  }
}

function sizeBytes({ key, value, headers }: StreamMessage): number {
  const headerBytes = headers?.flatMap(Object.values).reduce((sum, bytes) => sum + (bytes?.length ?? 0), 0);
  return (key?.length ?? 0) + (value?.length ?? 0) + (headerBytes ?? 0);
}

/** Settles the drafts that a run has left, and gives a file of the newest round. */
async function recover(dir: string): Promise<{ path: string; round: number } | undefined> {
  const named = await Promise.all(
    (await readdir(dir))
      .filter((name) => name.startsWith('date='))
      .map(async (date) =>
        (await readdir(join(dir, date))).map((name) => ({ name, path: join(dir, date, name) })),
      ),
  );
  const matching = (pattern: RegExp) =>
    named
      .flat()
      .map(({ name, path }) => ({ path, round: Number(pattern.exec(name)?.[1]) }))
      .filter(({ round }) => round > 0);

  const [newest] = matching(FILE_NAME).sort((a, b) => b.round - a.round);
  for (const { path, round } of matching(DRAFT_NAME)) {
    await (round === newest?.round ? publish(path, round) : rm(path));
  }
  return newest;
}

async function publish(draftPath: string, round: number): Promise<string> {
  const path = join(dirname(draftPath), fileName(round));
  await rename(draftPath, path);
  await sync(dirname(path));
  return path;
}

async function sync(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

async function readNote(path: string): Promise<ArchiveNote> {
  try {
    const { key_value_metadata: entries } = await parquetMetadataAsync(await asyncBufferFromFile(path));
    return readArchiveNote(path, entries?.find(({ key }) => key === ARCHIVE_NOTE_KEY)?.value);
  } catch (error) {
    throw new SettingsError([`Cannot tell from ${path} where to go on: ${(error as Error).message}`]);
  }
}
