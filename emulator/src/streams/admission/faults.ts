import { randomUUID } from 'node:crypto';
import type { Clock } from '../clock.ts';
import { InjectedError, notFound, StreamingError } from '../errors.ts';
import type { Call } from './call.ts';
import { type FaultRequest, type FaultRule, parseFault } from './fault-rules.ts';
import type { Refusals } from './refusals.ts';

const MAX_FAULTS = 1000;

export type Fault = FaultRule & { id: string; timesFired: number; untilMs?: number };

/** The faults in force. They live in memory, so a restart ends them. */
export class Faults {
  #faults: Fault[] = [];
  readonly #spent = new Map<Fault['kind'], Fault>();

  constructor(
    private readonly clock: Clock,
    private readonly refusals: Refusals,
  ) {}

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
    this.#spent.delete(fault.kind);
    return fault;
  }

  list(): readonly Fault[] {
    this.#faults = this.#faults.filter((fault) => {
      const { timesFired, count = Infinity, untilMs = Infinity } = fault;
      const isInForce = timesFired < count && this.clock.now() < untilMs;
      if (!isInForce) this.#spent.set(fault.kind, fault);
      return isInForce;
    });
    return this.#faults;
  }

  /** Of each kind, the latest fault to have run out by itself, unless another has been added since. */
  spent(): Fault[] {
    this.list();
    return [...this.#spent.values()];
  }

  remove(id: string): void {
    if (!this.list().some((fault) => fault.id === id)) throw notFound(`No fault in force has the id ${id}.`);
    this.#faults = this.#faults.filter((fault) => fault.id !== id);
  }

  clear(): void {
    this.#faults = [];
    this.#spent.clear();
  }

  /** The oldest fault of this kind that applies to the call, which uses up one of its count. */
  fire<Kind extends Fault['kind']>(kind: Kind, call: Call): (Fault & { kind: Kind }) | undefined {
    if (this.#faults.length === 0) return undefined;
    const fault = this.list().find(
      (each): each is Fault & { kind: Kind } => each.kind === kind && applies(each, call),
    );
    if (!fault) return undefined;
    fault.timesFired++;
    const effect = effectOf(fault);
    if (effect) this.refusals.noteFault(effect, call);
    return fault;
  }
}

function applies(fault: Fault, call: Call): boolean {
  const { operation = call.operation, via = call.via, stream } = fault;
  if (operation !== call.operation || via !== call.via) return false;
  if (stream !== undefined && stream !== call.stream?.id && stream !== call.stream?.name) return false;
  return fault.kind !== 'disconnect' || (call.connectionAgeMs ?? 0) >= (fault.everyMs ?? 0);
}

function effectOf(fault: FaultRule): string | undefined {
  switch (fault.kind) {
    case 'latency':
      return `A fault delayed this request by ${fault.delayMs} ms.`;
    case 'error':
      return new InjectedError(fault).explanation;
    case 'disconnect':
      return 'A fault closed the connection before this request was served.';
    case 'lose-reply':
      return 'This request was served, and then a fault lost its reply.';
    case 'drop-commit':
      return 'This commit was acknowledged, and a fault dropped it.';
    case 'offset-gap':
      return `A fault made this write skip ${fault.size} offsets.`;
    case 'throttle':
      return undefined; // The gate lists a throttle, whatever its cause.
    case 'slow-create':
      return `A fault keeps this new resource CREATING for ${fault.delayMs} ms.`;
  }
}
