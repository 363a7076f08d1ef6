import type { Settings } from '@headway/common';
import type { Feed } from '../tfl/feeds.ts';
import type { Cache } from './cache.ts';
import type { FreshBoard } from './freshness.ts';
import { type Change, removal } from './message.ts';

// Rows that no fresh board will come to remove.

/** An empty board has no clock, and may be an outage. So rows go only as they expire, or outlive the cache. */
export function expiredRows(feed: string, nowMs: number, cache: Cache, settings: Settings): Change[] {
  return cache.ofFeed(feed).flatMap((held) => {
    const clockMs = clockNow(cache.lastBoards.get(feed) ?? held.lastBoard, nowMs);
    const isForgotten = nowMs - held.lastBoard.polledAtMs > settings.DEDUP_TTL_SEC * 1000;
    return held.row.expiresAtMs < clockMs || isForgotten ? removal(held, clockMs) : [];
  });
}

export function unfollowedRows(followed: Feed[], nowMs: number, cache: Cache): Change[] {
  const names = new Set(followed.map(({ name }) => name));
  return cache
    .all()
    .filter((held) => !names.has(held.lastBoard.feed))
    .map((held) => removal(held, clockNow(held.lastBoard, nowMs)));
}

/** A board's clock, plus the time since it was polled. */
function clockNow({ clockMs, polledAtMs }: FreshBoard, nowMs: number): number {
  return clockMs + nowMs - polledAtMs;
}
