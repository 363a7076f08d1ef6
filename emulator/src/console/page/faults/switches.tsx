import { useRef } from 'preact/hooks';
import { type Fault, type Overview, post, request } from '../api.ts';
import { PROTOCOL_NAMES } from '../format.ts';
import { type Fields, fieldsOf, Input, numberIfGiven, Select } from '../parts/form.tsx';
import { Card, Problem } from '../parts/layout.tsx';
import { useAction } from '../state/loading.ts';
import { amountOf, FAULT_KINDS, type FaultKind, OPERATION_NAMES } from './kinds.ts';

const ANY = ['', 'Any'] as const;

export const removeFault = (fault: Fault) => request('DELETE', `faults/${fault.id}`);

export function Switches({ overview: { pools, faults } }: { overview: Overview }) {
  const form = useRef<HTMLFormElement>(null);
  const streams = pools.flatMap((pool) =>
    pool.streams.map(({ id, name }) => [id, `${pool.name}/${name}`] as const),
  );
  return (
    <Card title="Faults" about="Choose where a fault strikes and for how long, then switch it on.">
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
        <ul class="switches">
          {Object.entries(FAULT_KINDS).map(([name, kind]) => (
            <Switch
              key={name}
              kind={kind}
              inForce={faults.filter((fault) => fault.kind === name)}
              add={() => form.current && post('faults', faultOf(name, kind, fieldsOf(form.current)))}
            />
          ))}
        </ul>
      </form>
    </Card>
  );
}

function Switch({
  kind: { title, about, amount },
  inForce,
  add,
}: {
  kind: FaultKind;
  inForce: Fault[];
  add(): unknown;
}) {
  const { run, error } = useAction();
  const [first] = inForce;
  return (
    <li>
      <button
        type="button"
        role="switch"
        aria-checked={!!first}
        aria-label={title}
        onClick={() => run(first ? () => Promise.all(inForce.map(removeFault)) : add)}
      />
      <div>
        <strong>{title}</strong> {about}
        <Problem error={error} />
      </div>
      {amount && (
        <Input
          label={amount.label}
          name={amount.field}
          type="number"
          initial={first ? amountOf(first) : amount.initial}
          disabled={!!first}
        />
      )}
    </li>
  );
}

function faultOf(kind: string, { amount, hasOwnOperation }: FaultKind, fields: Fields) {
  return {
    kind,
    stream: fields.stream,
    via: fields.via,
    operation: hasOwnOperation ? undefined : fields.operation,
    count: numberIfGiven(fields.count),
    durationMs: fields.seconds && Number(fields.seconds) * 1000,
    ...(amount && { [amount.field]: numberIfGiven(fields[amount.field]) }),
  };
}
