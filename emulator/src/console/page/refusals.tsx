import type { Refusal } from './api.ts';
import { number, PROTOCOL_NAMES, time } from './format.ts';
import { Empty, PageHeader } from './parts/layout.tsx';
import { Table } from './parts/table.tsx';

export function RefusalsPage({ refusals }: { refusals: Refusal[] }) {
  return (
    <>
      <PageHeader
        title="Refusals"
        about="Clients get OCI’s terse answers. Here are the reasons, newest first."
      />
      <section class="card">
        <Refusals refusals={refusals} />
      </section>
    </>
  );
}

export function Refusals({ refusals }: { refusals: Refusal[] }) {
  if (refusals.length === 0) {
    return <Empty title="Nothing has been refused">A failed login or a limit that is hit shows here.</Empty>;
  }
  return (
    <Table
      label="Refusals"
      rows={refusals}
      columns={[
        { title: 'Last at', cell: (refusal) => time(refusal.lastAtMs) },
        {
          title: 'Kind',
          cell: ({ kind }) => <span class={`badge ${kind === 'failure' ? 'bad' : 'warn'}`}>{kind}</span>,
        },
        { title: 'Why', cell: (refusal) => refusal.explanation, style: 'prose' },
        { title: 'Call', cell: ({ via, operation }) => `${PROTOCOL_NAMES[via]} ${operation}` },
        { title: 'Stream', cell: (refusal) => refusal.streamName ?? '–', style: 'name' },
        { title: 'Times', cell: (refusal) => number(refusal.times), style: 'number' },
      ]}
    />
  );
}
