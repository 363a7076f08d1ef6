import type { Overview } from '../api.ts';
import { PageHeader } from '../parts/layout.tsx';
import { ClockCard } from './clock-card.tsx';
import { firingsOf } from './kinds.ts';
import { Switches } from './switches.tsx';

export function FaultsPage({ overview }: { overview: Overview }) {
  const { faults, spentFaults } = overview;
  const summary = [
    faults.length > 0 ? `In force: ${firingsOf(faults)}.` : 'No fault is in force.',
    spentFaults.length > 0 ? `Ended: ${firingsOf(spentFaults)}.` : '',
  ];
  return (
    <>
      <PageHeader title="Faults and clock" about={summary.join(' ')} />
      <ClockCard overview={overview} />
      <Switches overview={overview} />
    </>
  );
}
