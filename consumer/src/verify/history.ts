import type { CommitOutcome } from '../reader.ts';
import type { Position, StreamMessage } from '../stream-message.ts';

/** Longer than any value that `verify` writes. Other writers' values are kept only this far. */
const MAX_VALUE_BYTES = 120;

/** A value that was seen at an offset. */
export interface SeenMessage extends Position {
  value: string;
}

/** An `unknown` send got no clear answer, and may have been stored. */
export type Send =
  | ({ outcome: 'acknowledged' } & SeenMessage)
  | { outcome: 'failed' | 'unknown'; value: string; reason: string };

/** What happened in a scenario. A commit's or a group's positions are the last offsets consumed. */
export type Step =
  | { type: 'write'; sends: Send[] }
  | { type: 'delivery'; group: string; member: string; messages: SeenMessage[] }
  | { type: 'commit'; group: string; member: string; positions: Position[]; outcome: CommitOutcome }
  /** The service was asked where the group stands. */
  | { type: 'position'; group: string; positions: Position[] }
  /** The group was moved to the scenario's first message. */
  | { type: 'reset'; group: string }
  /** The group's members found nothing more to read. */
  | { type: 'drained'; group: string }
  /** The stream was read outside any group. */
  | { type: 'audit'; messages: SeenMessage[] }
  | { type: 'action'; text: string };

export type History = readonly Step[];

export function asSeen({ partition, offset, value }: StreamMessage): SeenMessage {
  return { partition, offset, value: value?.toString('utf8', 0, MAX_VALUE_BYTES) ?? '' };
}

/** The messages that a step saw at an offset. */
export function messagesSeenIn(step: Step): SeenMessage[] {
  if (step.type === 'write') return step.sends.filter((send) => send.outcome === 'acknowledged');
  return 'messages' in step ? step.messages : [];
}
