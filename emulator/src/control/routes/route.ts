import * as z from 'zod';
import type { Service } from '../../streams/index.ts';

/** The emulator, as its control routes see it. */
export interface Controlled {
  service: Service;
  caPem(): Promise<string>;
  /** The variables of a ready `.env`, for a caller that reached us at `httpHost`. */
  clientSettings(poolName: string | undefined, httpHost: string): Promise<Record<string, string>>;
}

export interface ById {
  Params: { id: string };
}

/** A whole number in a path or a query. */
export const digits = z.string().regex(/^\d+$/, 'expected a whole number').transform(Number).pipe(z.int());
