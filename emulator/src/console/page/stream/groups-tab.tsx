import { useState } from 'preact/hooks';
import { type GroupFigures, request, type StreamOverview } from '../api.ts';
import { counted, duration, number, PROTOCOL_NAMES } from '../format.ts';
import { DialogButton } from '../parts/buttons.tsx';
import { type Fields, Input, Select } from '../parts/form.tsx';
import { Card, Empty } from '../parts/layout.tsx';
import { Table } from '../parts/table.tsx';
import { lagOf } from '../state/history.ts';
import { streamLink } from '../state/route.ts';
import type { TabProps } from './stream-page.tsx';

const GROUPS_AT_A_TIME = 20;

interface Props {
  stream: StreamOverview;
  group: GroupFigures;
}

export function GroupsTab({ stream, overview }: TabProps) {
  const [shown, setShown] = useState(GROUPS_AT_A_TIME);
  if (stream.groups.length === 0) {
    return (
      <section class="card">
        <Empty title="No groups yet">One appears when a consumer joins it, over Kafka or REST.</Empty>
      </section>
    );
  }
  return (
    <>
      {stream.groups.slice(0, shown).map((group) => (
        <Card
          key={group.name}
          title={group.name}
          about={`${counted(group.members.length, 'member')} · lag ${number(lagOf(group))}`}
          actions={
            <>
              <a class="button" href={streamLink(stream.id, 'deliveries', { group: group.name })}>
                Deliveries
              </a>
              <ResetButton stream={stream} group={group} />
            </>
          }
        >
          <Positions stream={stream} group={group} />
          {group.members.length > 0 && <Members group={group} nowMs={overview.nowMs} />}
        </Card>
      ))}
      {stream.groups.length > shown && (
        <button type="button" onClick={() => setShown(shown + GROUPS_AT_A_TIME)}>
          Show more of {counted(stream.groups.length, 'group')}
        </button>
      )}
      <p class="footnote">
        A commit is shown as Kafka counts: the next offset to read. OCI’s REST API shows the one before it.
      </p>
    </>
  );
}

function Positions({ stream, group }: Props) {
  const held = (index: number) => {
    const { startOffset = 0, endOffset = 0 } = stream.partitions[index] ?? {};
    return Math.max(1, endOffset - startOffset);
  };
  return (
    <Table
      label={`Offsets of ${group.name}`}
      rows={group.positions}
      columns={[
        { title: 'Partition', cell: ({ partition }) => partition },
        { title: 'Committed', cell: ({ nextOffset }) => nextOffset ?? 'none', style: 'number' },
        { title: 'End', cell: ({ partition }) => stream.partitions[partition]?.endOffset, style: 'number' },
        { title: 'Lag', cell: ({ lag }) => number(lag), style: 'number' },
        {
          title: 'Share of the partition still to commit',
          cell: ({ partition, lag }) => <progress max={held(partition)} value={lag} />,
          style: 'prose',
        },
      ]}
    />
  );
}

function Members({ group, nowMs }: { group: GroupFigures; nowMs: number }) {
  return (
    <Table
      label={`Members of ${group.name}`}
      rows={group.members}
      columns={[
        { title: 'Member', cell: ({ name }) => <code>{name}</code>, style: 'prose' },
        { title: 'Over', cell: ({ via }) => PROTOCOL_NAMES[via] },
        { title: 'Partitions', cell: ({ partitions }) => partitions.join(', ') || 'none', style: 'name' },
        {
          title: 'Times out in',
          cell: (member) => duration(member.reservedUntilMs - nowMs),
          style: 'number',
        },
      ]}
    />
  );
}

function ResetButton({ stream, group }: Props) {
  const reset = ({ type, time }: Fields) => {
    if (type === 'AT_TIME' && !time) throw new Error('Choose the time to go to.');
    const position = type === 'AT_TIME' ? { type, timeMs: Date.parse(time ?? '') } : { type };
    return request('POST', `streams/${stream.id}/group-reset`, { group: group.name, position });
  };
  return (
    <DialogButton label="Reset" title={`Reset ${group.name}`} submit="Reset" isDestructive onSubmit={reset}>
      <p>It moves the group in every partition, so messages will be read again or skipped.</p>
      <Select
        label="Go to"
        name="type"
        options={[
          ['TRIM_HORIZON', 'The oldest message'],
          ['LATEST', 'The end'],
          ['AT_TIME', 'The time below'],
        ]}
      />
      <Input label="Time" name="time" type="datetime-local" />
    </DialogButton>
  );
}
