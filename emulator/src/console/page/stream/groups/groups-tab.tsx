import { useState } from 'preact/hooks';
import { type GroupDetail, get, type StreamOverview } from '../../api.ts';
import { counted, number, PROTOCOL_NAMES } from '../../format.ts';
import { Card, Empty, Problem } from '../../parts/layout.tsx';
import { Table } from '../../parts/table.tsx';
import { POLL_MS, useLoaded } from '../../state/loading.ts';
import { streamLink } from '../../state/route.ts';
import { duration } from '../../time.ts';
import type { TabProps } from '../tab.ts';
import { ResetButton } from './reset-button.tsx';

const GROUPS_AT_A_TIME = 20;

interface Props {
  stream: StreamOverview;
  group: GroupDetail;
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
      {Array.from({ length: shown / GROUPS_AT_A_TIME }, (_, page) => (
        <GroupCards key={page} stream={stream} from={page * GROUPS_AT_A_TIME} nowMs={overview.nowMs} />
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

function GroupCards({ stream, from, nowMs }: { stream: StreamOverview; from: number; nowMs: number }) {
  const load = () => get<GroupDetail[]>(`streams/${stream.id}/groups`, { from, limit: GROUPS_AT_A_TIME });
  const { value: groups, error } = useLoaded('groups', load, POLL_MS);
  return (
    <>
      <Problem error={error} />
      {groups?.map((group) => (
        <Card
          key={group.name}
          title={group.name}
          about={`${counted(group.members.length, 'member')} · lag ${number(group.lag)}`}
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
          {group.members.length > 0 && <Members group={group} nowMs={nowMs} />}
        </Card>
      ))}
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
        { title: 'Partition', cell: ({ partition }) => partition, style: 'name' },
        { title: 'Committed', cell: ({ nextOffset }) => nextOffset ?? 'none', style: 'number' },
        { title: 'End', cell: ({ endOffset }) => endOffset, style: 'number' },
        { title: 'Lag', cell: ({ lag }) => number(lag), style: 'number' },
        {
          title: 'Share still to commit',
          cell: ({ partition, lag }) => <progress max={held(partition)} value={lag} />,
          style: 'prose',
        },
      ]}
    />
  );
}

function Members({ group, nowMs }: { group: GroupDetail; nowMs: number }) {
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
