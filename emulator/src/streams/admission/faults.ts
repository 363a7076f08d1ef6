import { randomUUID } from 'node:crypto';
import type { Clock } from '../clock.ts';
import { notFound, StreamingError } from '../errors.ts';
import type { Call } from './call.ts';
import { type FaultRequest, type FaultRule, parseFault } from './fault-rules.ts';

const MAX_FAULTS = 1000;

export type Fault = FaultRule & { id: string; timesFired: number; untilMs?: number };

/** The faults in force. They live in memory, so a restart ends them. */
export class Faults {
  #faults: Fault[] = [];

  constructor(private readonly clock: Clock) {}

  add(request: FaultRequest): Fault {
    const rule = parseFault(request);
    if (this.list().length >= MAX_FAULTS) {
      throw new StreamingError(
        'invalid',
        `There are ${MAX_FAULTS} faults in force already: clear some first`,
      );
    }
    const untilMs = rule.durationMs === undefined ? undefined : this.clock.now() + rule.durationMs;
    const fault = { id: randomUUID(), ...rule, timesFired: 0, untilMs };
    this.#faults.push(fault);
    return fault;
  }

  list(): readonly Fault[] {
    this.#faults = this.#faults.filter(
      ({ timesFired, count = Infinity, untilMs = Infinity }) =>
        timesFired < count && this.clock.now() < untilMs,
    );
    return this.#faults;
  }

  remove(id: string): void {
    if (!this.list().some((fault) => fault.id === id)) throw notFound(`No fault in force has the id ${id}.`);
    this.#faults = this.#faults.filter((fault) => fault.id !== id);
  }

  clear(): void {
    this.#faults = [];
  }

  /** The oldest fault of this kind that applies to the call, which uses up one of its count. */
  fire<Kind extends Fault['kind']>(kind: Kind, call: Call): (Fault & { kind: Kind }) | undefined {
    if (this.#faults.length === 0) return undefined;
    const fault = this.list().find(
      (each): each is Fault & { kind: Kind } => each.kind === kind && applies(each, call),
    );
    if (fault) fault.timesFired++;
    return fault;
  }
}

function applies(fault: Fault, call: Call): boolean {
  const { operation = call.operation, via = call.via, stream } = fault;
  if (operation !== call.operation || via !== call.via) return false;
  if (stream !== undefined && stream !== call.stream?.id && stream !== call.stream?.name) return false;
  return fault.kind !== 'disconnect' || (call.connectionAgeMs ?? 0) >= (fault.everyMs ?? 0);
}
