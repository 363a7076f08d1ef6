import type { Position } from '../../stream-message.ts';

export const MEANINGS = {
  lost: 'acknowledged, but no longer in the stream',
  skipped: 'in the stream, but the group went past without consuming',
  redelivered: 'delivered again after a commit was acknowledged',
  'out-of-order': 'came after a later offset of the same partition',
  'commit-regressed': 'acknowledged as committed, but the group was later found further back',
  'conflicting-offset': 'seen with two different values',
};

export type FindingKind = keyof typeof MEANINGS;

/** One offset at which a guarantee broke. */
export interface Anomaly extends Position {
  kind: FindingKind;
  group?: string;
  /** The step of the history that showed it. */
  stepIndex: number;
}
