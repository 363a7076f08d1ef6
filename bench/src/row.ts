import type { Peer } from './peers.ts';
import type { Scope } from './scope.ts';

/** One measurement of each figure, by a name that ends in its unit. */
export type Figures = Record<string, number>;

/** Does the work once. Whatever it starts in the scope is stopped before the next contestant's turn. */
export type Contestant = (scope: Scope) => Promise<Figures>;

/** A contestant's name and a figure's. */
export type Cell = readonly [contestant: string, figure: string];

/** The median of one cell, divided by that of another if there is one, and the bound it should keep. */
export interface Target {
  label: string;
  of: Cell;
  over?: Cell;
  atLeast?: number;
  atMost?: number;
}

export interface Row {
  name: string;
  about: string;
  needs: Peer[];
  /** For work that is slow, or gives the same figures every time. */
  maxRounds?: number;
  /** Prepares what all rounds share. At the tiny size a row only proves that it still works. */
  prepare(scope: Scope, tiny: boolean): Promise<Record<string, Contestant>>;
  targets: Target[];
}
