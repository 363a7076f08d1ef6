import type { EventEmitter } from 'node:events';
import type { Stream } from './catalog/resources.ts';

export type Events = EventEmitter<{
  /** Deleted, or emptied by a reset. Whatever is kept in memory under its `uuid` can go. */
  'stream-removed': [stream: Stream];
  /** Kafka clients now find the stream under another name or pool. */
  'stream-moved': [before: Stream, after: Stream];
  /** Its offsets were moved from outside, so its members' positions are void. */
  'group-reset': [stream: Stream, group: string];
  'group-removed': [stream: Stream, group: string];
  /** Time has passed or jumped: drop what has timed out. Comes every few seconds, and when the clock is moved. */
  tick: [];
  /** The emulator was emptied, and its clock set back to real time. */
  reset: [];
}>;
