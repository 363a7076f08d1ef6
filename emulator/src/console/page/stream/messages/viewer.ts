import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { type BrowseQuery, type BrowseResult, type MessageRow, post } from '../../api.ts';
import { POLL_MS } from '../../state/loading.ts';
import { type Place, Tail } from './tail.ts';

export type Filter = Pick<BrowseQuery, 'partition' | 'key' | 'text'>;

/** A tail, and what the user does with it. Its steps run one at a time. */
export class Viewer {
  readonly tail: Tail;
  isLoading = true;
  error: string | undefined;
  selected: MessageRow | undefined;
  /** The message that a jump found, or null if nothing comes at or after its place. */
  jumpedTo: MessageRow | null | undefined;
  #live: AbortController | undefined;
  #isClosed = false;
  #lastStep = Promise.resolve();

  constructor(
    streamId: string,
    filter: Filter,
    private readonly render: () => void,
  ) {
    this.tail = new Tail(async (query) => {
      if (this.#isClosed) throw new Error('Nobody is looking any more');
      return post<BrowseResult>(`streams/${streamId}/browse`, { ...filter, ...query });
    }, render);
  }

  get isLive(): boolean {
    return this.#live?.signal.aborted === false;
  }

  async goLive(): Promise<void> {
    this.pauseAt(undefined);
    this.#live = new AbortController();
    const { signal } = this.#live;
    while (!signal.aborted) {
      await this.#run(() => this.tail.follow(signal));
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  pauseAt(row: MessageRow | undefined): void {
    this.#live?.abort();
    this.selected = row;
    this.render();
  }

  jump(place: Place): void {
    this.#run(async () => {
      this.selected = await this.tail.jump(place);
      this.jumpedTo = this.selected ?? null;
    });
  }

  extend(direction: 'newer' | 'older'): void {
    this.pauseAt(this.selected);
    this.#run(() => {
      this.isLoading = true;
      return this.tail[direction]();
    });
  }

  close(): void {
    this.#live?.abort();
    this.#isClosed = true;
  }

  #run(step: () => Promise<void>): Promise<void> {
    this.#lastStep = this.#lastStep.then(async () => {
      this.error = await step().then(
        () => undefined,
        (error: Error) => error.message,
      );
      this.isLoading = false;
      this.render();
    });
    return this.#lastStep;
  }
}

/** A viewer that lasts as long as `key`. It starts at the place, or else live. */
export function useViewer(key: string, streamId: string, filter: Filter, place?: Place): Viewer {
  const [, setRenders] = useState(0);
  const viewer = useMemo(
    () => new Viewer(streamId, filter, () => setRenders((renders) => renders + 1)),
    [key],
  );
  useLayoutEffect(() => {
    if (place) viewer.jump(place);
    else viewer.goLive();
    return () => viewer.close();
  }, [viewer]);
  return viewer;
}
