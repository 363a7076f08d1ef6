import { useRef } from 'preact/hooks';
import { type Fault, type Overview, post, request } from '../api.ts';
import { duration, number, PROTOCOL_NAMES } from '../format.ts';
import { ActionButton } from '../parts/buttons.tsx';
import { fieldsOf, Input, numberIfGiven, Select } from '../parts/form.tsx';
import { Card, PageHeader, Problem } from '../parts/layout.tsx';
import { Table } from '../parts/table.tsx';
import { useAction } from '../state/loading.ts';
import { ClockCard } from './clock-card.tsx';
import { FAULT_KINDS, type FaultKind, OPERATION_NAMES } from './kinds.ts';

const ANY = ['', 'Any'] as const;

const remove = (fault: Fault) => request('DELETE', `faults/${fault.id}`);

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

function Switches({ overview: { pools, faults } }: { overview: Overview }) {
  const form = useRef<HTMLFormElement>(null);
  const { run, error } = useAction();
  const streams = pools.flatMap((pool) =>
    pool.streams.map(({ id, name }) => [id, `${pool.name}/${name}`] as const),
  );

  const add = (kind: string, { amount, hasOwnOperation }: FaultKind) => {
    const fields = form.current ? fieldsOf(form.current) : {};
    return post('faults', {
      kind,
      stream: fields.stream,
      via: fields.via,
      operation: hasOwnOperation ? undefined : fields.operation,
      count: numberIfGiven(fields.count),
      durationMs: fields.seconds && Number(fields.seconds) * 1000,
      ...(amount && { [amount.field]: numberIfGiven(fields[amount.field]) }),
    });
  };

  return (
    <Card title="Faults" about="A switch takes the choices above it at the moment it is turned on.">
      <form ref={form}>
        <div class="toolbar">
          <div class="row">
            <Select label="Stream" name="stream" options={[ANY, ...streams]} />
            <Select label="Operation" name="operation" options={[ANY, ...Object.entries(OPERATION_NAMES)]} />
            <Select label="Protocol" name="via" options={[ANY, ...Object.entries(PROTOCOL_NAMES)]} />
            <Input label="Times" name="count" type="number" min={1} placeholder="no limit" />
            <Input label="Seconds" name="seconds" type="number" min={1} placeholder="no limit" />
          </div>
        </div>
        <Problem error={error} />
        <ul class="switches">
          {Object.entries(FAULT_KINDS).map(([name, kind]) => {
            const inForce = faults.filter((fault) => fault.kind === name);
            const toggle = () => (inForce.length > 0 ? Promise.all(inForce.map(remove)) : add(name, kind));
            return (
              <li key={name}>
                <button
                  type="button"
                  role="switch"
                  aria-checked={inForce.length > 0}
                  aria-label={kind.title}
                  onClick={() => run(toggle)}
                />
                <p>
                  <strong>{kind.title}</strong> {kind.about}
                </p>
                {kind.amount && (
                  <Input
                    label={kind.amount.label}
                    name={kind.amount.field}
                    initial={kind.amount.initial}
                    type="number"
                  />
                )}
              </li>
            );
          })}
        </ul>
      </form>
    </Card>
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
              <ActionButton tone="quiet" action={() => remove(fault)}>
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
