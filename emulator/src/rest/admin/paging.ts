import type { FastifyReply } from 'fastify';
import * as z from 'zod';
import { invalidParameter } from '../http/rest-error.ts';
import { anyCase, wholeNumberText } from '../validation.ts';

export const pageQuery = z.object({
  limit: wholeNumberText(1, 50).default(10),
  page: z.string().optional(),
  sortOrder: anyCase(['ASC', 'DESC']).optional(),
});
type PageQuery = z.output<typeof pageQuery>;

export interface Listing<Item> {
  sortValue(item: Item): string | number;
  byDefault: 'ASC' | 'DESC';
  matches?(item: Item): boolean;
}

/** Where an item stands in a list: its sort value, then its place among the items given, to break ties. */
const rankSchema = z.tuple([z.union([z.string(), z.number()]), z.number()]);
type Rank = z.output<typeof rankSchema>;

/**
 * One page of the items, with its neighbours named in the reply's headers. A page token is the rank of the
 * page's first item, so what is created or deleted between two pages makes no other item repeat or vanish.
 */
export function page<Item>(
  oldestFirst: Item[],
  listing: Listing<Item>,
  query: PageQuery,
  reply: FastifyReply,
): Item[] {
  const direction = (query.sortOrder ?? listing.byDefault) === 'ASC' ? 1 : -1;
  const compare = (a: Rank, b: Rank) => direction * (compareValues(a[0], b[0]) || a[1] - b[1]);
  const sorted = oldestFirst
    .map((item, place) => ({ item, rank: [listing.sortValue(item), place] satisfies Rank }))
    .filter(({ item }) => listing.matches?.(item) ?? true)
    .sort((a, b) => compare(a.rank, b.rank));

  const first = query.page ? readToken(query.page) : undefined;
  const start = first ? sorted.findLastIndex(({ rank }) => compare(rank, first) < 0) + 1 : 0;
  const next = sorted[start + query.limit];
  const previous = start > 0 ? sorted[Math.max(0, start - query.limit)] : undefined;
  if (next) reply.header('opc-next-page', writeToken(next.rank));
  if (previous) reply.header('opc-prev-page', writeToken(previous.rank));
  return sorted.slice(start, start + query.limit).map(({ item }) => item);
}

function compareValues(a: string | number, b: string | number): number {
  return a < b ? -1 : Number(a > b);
}

function writeToken(rank: Rank): string {
  return Buffer.from(JSON.stringify(rank)).toString('base64url');
}

function readToken(token: string): Rank {
  try {
    return rankSchema.parse(JSON.parse(Buffer.from(token, 'base64url').toString()));
  } catch {
    throw invalidParameter('page: not a value of opc-next-page or opc-prev-page');
  }
}
