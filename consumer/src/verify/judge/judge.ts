import type { History, SeenMessage, Step } from '../history.ts';
import { type Anomaly, type FindingKind, MEANINGS } from './anomaly.ts';
import { GroupLedger } from './group-ledger.ts';
import {
  acknowledgedIn,
  countDuplicates,
  findConflicts,
  findLost,
  findMisplacedWrites,
} from './log-checks.ts';
import { listOffsets, narrate } from './narrate.ts';

export interface Finding {
  kind: FindingKind;
  partition: number;
  offsets: number[];
  group?: string;
  summary: string;
  /** What led to it, oldest first. */
  steps: string[];
}

export interface Verdict {
  findings: Finding[];
  /** None of these is a fault: at-least-once delivery allows them. */
  counts: {
    sends: { acknowledged: number; failed: number; unknown: number };
    uncommittedRedeliveries: number;
    duplicates: number;
  };
}

/** Says which guarantees a history breaks. Pure: it needs no stream, clock or process. */
export function judge(history: History): Verdict {
  const lost = findLost(history);
  const groups = checkGroups(history, new Set(lost.map(({ value }) => value)));
  const anomalies = [
    ...lost,
    ...findConflicts(history),
    ...findMisplacedWrites(history),
    ...groups.anomalies,
  ];

  const sends = { acknowledged: 0, failed: 0, unknown: 0 };
  for (const { outcome } of history.flatMap((step) => (step.type === 'write' ? step.sends : [])))
    sends[outcome]++;
  return {
    findings: gather(anomalies, history),
    counts: { sends, uncommittedRedeliveries: groups.repeatCount, duplicates: countDuplicates(history) },
  };
}

function checkGroups(history: History, lostValues: Set<string>) {
  const ledgers = new Map<string, GroupLedger>();
  const everyLedger = new Set<GroupLedger>();
  const anomalies = history.flatMap((step, stepIndex): Anomaly[] => {
    if (!('group' in step)) return [];
    const { group } = step;
    const ledger = (step.type !== 'reset' && ledgers.get(group)) || new GroupLedger();
    ledgers.set(group, ledger);
    everyLedger.add(ledger);
    const owed = () =>
      acknowledgedIn(history.slice(0, stepIndex)).filter(({ value }) => !lostValues.has(value));
    return enter(step, ledger, owed).map((breach) => ({ ...breach, group, stepIndex }));
  });
  return { anomalies, repeatCount: [...everyLedger].reduce((sum, { repeatCount }) => sum + repeatCount, 0) };
}

function enter(step: Step, ledger: GroupLedger, owed: () => SeenMessage[]) {
  if (step.type === 'delivery') return ledger.deliver(step.member, step.messages);
  if (step.type === 'position') return ledger.standsAt(step.positions);
  if (step.type === 'drained') return ledger.drained(owed());
  if (step.type === 'commit') ledger.commit(step.member, step.positions, step.outcome);
  return [];
}

/** One finding for each kind, partition and group, with the steps up to its first sign. */
function gather(anomalies: Anomaly[], history: History): Finding[] {
  const gathered = new Map<string, { first: Anomaly; offsets: Set<number> }>();
  for (const anomaly of anomalies.toSorted((a, b) => a.stepIndex - b.stepIndex)) {
    const key = JSON.stringify([anomaly.kind, anomaly.partition, anomaly.group]);
    const entry = gathered.get(key) ?? { first: anomaly, offsets: new Set<number>() };
    gathered.set(key, entry);
    entry.offsets.add(anomaly.offset);
  }
  return [...gathered.values()].map(({ first: { kind, partition, group, stepIndex }, offsets }) => ({
    kind,
    partition,
    offsets: [...offsets],
    group,
    summary: `partition ${partition}, ${listOffsets([...offsets])}: ${MEANINGS[kind]}`,
    steps: narrate(history.slice(0, stepIndex + 1), partition),
  }));
}
