import type { Bookmark } from '../../reader.ts';
import type { SeenMessage, Send } from '../history.ts';

export interface Draft {
  key: string;
  value: string;
}

/** The stream under test, as one scenario writes to it and audits it. */
export interface ScratchStream {
  /** Just before this scenario's first message, once that has been sent. What lies before is left alone. */
  readonly start: Bookmark;
  /** Sends each message once, and says what became of it. */
  send(drafts: Draft[]): Promise<Send[]>;
  /** All that these partitions hold from `start` on, read outside any group. */
  audit(partitions: number[]): Promise<SeenMessage[]>;
  close(): Promise<void>;
}
