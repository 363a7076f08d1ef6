import type { Settings } from '@headway/common';
import type { Step } from '../changes/cache.ts';
import type { FreshBoard } from '../changes/freshness.ts';
import { parseRow } from '../changes/row.ts';
import { spanOf } from '../tfl/json-bytes.ts';
import { Format1, UNKNOWN_BOARD } from './format-1.ts';
import { readJournal } from './journal.ts';
import { FORMAT_VERSION, streamOf } from './snapshot.ts';
import type { State } from './state.ts';

const BEFORE_KEY = ',"predictionKey":';

/** Why a file cannot be trusted, and whether some of it could not be read at all. */
export interface Flaw {
  reason: string;
  isUnreadable: boolean;
}

/** Replays every line that can be read into an empty state. */
export async function restore(path: string, state: State, settings: Settings): Promise<Flaw | undefined> {
  const format1 = new Format1();
  let board: FreshBoard = UNKNOWN_BOARD;
  let stream: Record<string, unknown> | undefined;
  let isSealed = false;
  let damagedLines = 0;

  for await (const json of readJournal(path)) {
    if (json === undefined) {
      damagedLines++;
      continue;
    }
    const entry = rowStep(json, board) ?? JSON.parse(json);
    if (entry.version > FORMAT_VERSION)
      return { reason: `its format is version ${entry.version}, from a later Headway`, isUnreadable: true };
    stream ??= entry.stream;
    isSealed ||= entry.sealed;
    board = entry.board ?? board;
    for (const step of entry.step ? [entry] : format1.stepsOf(entry, state.position)) state.cache.apply(step);
    state.cache.store.sweep();
    state.position = entry.position ?? state.position;
  }

  if (damagedLines > 0) return { reason: `${damagedLines} line(s) of it are damaged`, isUnreadable: true };
  if (!stream || !isSealed) return { reason: 'it is damaged: part of it is missing', isUnreadable: true };
  const differing = Object.entries(streamOf(settings)).filter(([part, value]) => stream[part] !== value);
  if (differing.length === 0) return undefined;
  return {
    reason: `it belongs to another ${differing.map(([part]) => part).join(' and ')}`,
    isUnreadable: false,
  };
}

/** A line that is a message's value belongs to the `sending` step before it. */
function rowStep(json: string, board: FreshBoard): Step | undefined {
  const keyAt = json.endsWith('"}') ? json.lastIndexOf(BEFORE_KEY) : -1;
  if (keyAt < 0) return undefined;
  const key: string = JSON.parse(json.slice(keyAt + BEFORE_KEY.length, -1));
  const row = parseRow(spanOf(Buffer.from(`${json.slice(0, keyAt)}}`)));
  return { step: 'sending', board, upserts: typeof row === 'object' ? [[key, row]] : [] };
}
