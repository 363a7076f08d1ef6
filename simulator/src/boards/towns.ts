import { type Address, notRecognised } from '../address.ts';
import { buildNetwork, type Route, type Stop } from '../buses/network.ts';

/** TfL's modes that run to stops. */
const MODES =
  'bus tube dlr overground elizabeth-line tram river-bus river-tour cable-car national-rail replacement-bus coach'.split(
    ' ',
  );

/** One mode's network. But for the buses, its ids carry the mode's name, so no two modes share one. */
export class Town {
  readonly #linePrefix: string;
  readonly #idPrefix: string;
  #routes: Route[] | undefined;

  constructor(
    readonly mode: string,
    private readonly build: () => Route[],
  ) {
    this.#linePrefix = mode === 'bus' ? '' : `${mode}-`;
    this.#idPrefix = `SIM${this.#linePrefix.replaceAll('-', '').toUpperCase()}`;
  }

  get routes(): Route[] {
    this.#routes ??= this.build();
    return this.#routes;
  }

  lineId(route: Route): string {
    return this.#linePrefix + route.lineId;
  }

  /** A stop's or a vehicle's id. */
  id(busId: string): string {
    return this.#linePrefix ? busId.replace('SIM', this.#idPrefix) : busId;
  }

  find(kind: Address['kind'], id: string): Part | undefined {
    if (kind === 'mode') return id === this.mode ? { town: this, routes: this.routes } : undefined;
    // This spares building the towns that cannot have it.
    if (!id.startsWith(kind === 'line' ? this.#linePrefix : this.#idPrefix.toLowerCase())) return undefined;
    const isWanted = (stop: Stop) => this.id(stop.naptanId).toLowerCase() === id;
    const routes = this.routes.filter((route) =>
      kind === 'line' ? this.lineId(route) === id : route.stops.some(isWanted),
    );
    return routes[0] && { town: this, routes, stop: routes[0].stops.find(isWanted) };
  }
}

/** What one id names: a whole town, a line's two routes, or a stop on a route. */
export interface Part {
  town: Town;
  routes: Route[];
  stop?: Stop;
}

export class Towns {
  readonly #towns: Town[];

  constructor(seed: number, size: number) {
    this.#towns = MODES.map((mode, index) => new Town(mode, () => buildNetwork(seed + index * 7919, size)));
  }

  find(kind: Address['kind'], id: string): Part {
    for (const town of this.#towns) {
      const part = town.find(kind, id);
      if (part) return part;
    }
    throw notRecognised(kind, id);
  }
}
