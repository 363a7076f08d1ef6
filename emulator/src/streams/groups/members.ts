import type { Via } from '../admission/call.ts';
import type { Stream } from '../catalog/resources.ts';

export interface Member {
  name: string;
  via: Via;
  partitions: number[];
  /** When it loses its partitions if nothing more is heard from it, on the emulator's clock. */
  reservedUntilMs: number;
}

export type MemberSource = (stream: Stream, group: string) => Member[];

/** Who is in a group just now. Each protocol has its own way to share out partitions, and reports here. */
export class Members {
  readonly #sources: MemberSource[] = [];

  addSource(source: MemberSource): void {
    this.#sources.push(source);
  }

  of(stream: Stream, group: string): Member[] {
    return this.#sources.flatMap((source) => source(stream, group));
  }
}
