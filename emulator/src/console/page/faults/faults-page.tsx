import { type Fault, type Overview, request } from '../api.ts';
import { duration, number, PROTOCOL_NAMES } from '../format.ts';
import { ActionButton } from '../parts/buttons.tsx';
import { Card, PageHeader } from '../parts/layout.tsx';
import { Table } from '../parts/table.tsx';
import { ClockCard } from './clock-card.tsx';
import { FAULT_KINDS, OPERATION_NAMES } from './kinds.ts';
import { removeFault, Switches } from './switches.tsx';

export function FaultsPage({ overview }: { overview: Overview }) {
  return (
    <>
      <PageHeader
        title="Faults and clock"
        about="See how a program copes with a bad day, and skip the waits."
      />
      <ClockCard overview={overview} />
      <Switches overview={overview} />
      {overview.faults.length > 0 && <InForce overview={overview} />}
    </>
  );
}

function InForce({ overview: { faults, pools, nowMs } }: { overview: Overview }) {
  const streamName = ({ stream }: Fault) =>
    pools.flatMap((pool) => pool.streams).find(({ id }) => id === stream)?.name ?? stream ?? 'Any';
  const fired = ({ timesFired, count }: Fault) => number(timesFired) + (count ? ` of ${number(count)}` : '');
  return (
    <Card
      title="In force"
      actions={<ActionButton action={() => request('DELETE', 'faults')}>Clear all</ActionButton>}
    >
      <Table
        label="Faults in force"
        rows={faults}
        keyOf={({ id }) => id}
        columns={[
          { title: 'Fault', cell: ({ kind }) => FAULT_KINDS[kind].title, style: 'prose' },
          { title: 'Stream', cell: streamName, style: 'name' },
          { title: 'Operation', cell: ({ operation }) => (operation ? OPERATION_NAMES[operation] : 'Any') },
          { title: 'Protocol', cell: ({ via }) => (via ? PROTOCOL_NAMES[via] : 'Any') },
          { title: 'Fired', cell: fired, style: 'number' },
          {
            title: 'Ends in',
            cell: ({ untilMs }) => (untilMs ? duration(untilMs - nowMs) : '–'),
            style: 'number',
          },
          {
            title: 'Actions',
            cell: (fault) => (
              <ActionButton tone="quiet" action={() => removeFault(fault)}>
                Remove
              </ActionButton>
            ),
            style: 'action',
          },
        ]}
      />
    </Card>
  );
}
