import { type Overview, type PoolOverview, post, request, type StreamOverview } from '../api.ts';
import { bytes, counted, number, sum } from '../format.ts';
import { DialogButton } from '../parts/buttons.tsx';
import { Input, numberIfGiven } from '../parts/form.tsx';
import { Card, PageHeader } from '../parts/layout.tsx';
import { Table } from '../parts/table.tsx';
import type { History } from '../state/history.ts';
import { streamLink } from '../state/route.ts';
import { totalsOf } from '../stream/totals.ts';

export function PoolsPage({ overview: { pools }, history }: { overview: Overview; history: History }) {
  const streamCount = sum(pools.map((pool) => pool.streams.length));
  return (
    <>
      <PageHeader
        title="Streams"
        about={`${counted(streamCount, 'stream')} in ${counted(pools.length, 'pool')}`}
      >
        <DialogButton
          label="New pool"
          title="New stream pool"
          submit="Create"
          onSubmit={({ name }) => post('pools', { name })}
        >
          <Input label="Name" name="name" required />
        </DialogButton>
      </PageHeader>
      {pools
        .toSorted((a, b) => Number(a.isDefault) - Number(b.isDefault))
        .map((pool) => (
          <Card
            key={pool.id}
            title={pool.name}
            about={<code>{pool.id}</code>}
            actions={<PoolActions pool={pool} />}
          >
            {pool.streams.length > 0 ? (
              <Streams pool={pool} history={history} />
            ) : (
              <p class="remark">No streams yet.</p>
            )}
          </Card>
        ))}
    </>
  );
}

function PoolActions({ pool }: { pool: PoolOverview }) {
  return (
    <>
      {!pool.isDefault && pool.streams.length === 0 && (
        <DialogButton
          label="Delete pool"
          tone="quiet"
          title={`Delete ${pool.name}?`}
          submit="Delete"
          isDestructive
          onSubmit={() => request('DELETE', `pools/${pool.id}`)}
        >
          <p>Kafka clients that log in to this pool will be refused.</p>
        </DialogButton>
      )}
      <a class="button" href={`#/pools/${pool.id}`}>
        Connect
      </a>
      <DialogButton
        label="New stream"
        title={`New stream in ${pool.name}`}
        submit="Create"
        onSubmit={({ name, partitions, hours }) =>
          post('streams', {
            poolId: pool.id,
            name,
            partitions: numberIfGiven(partitions),
            retentionInHours: numberIfGiven(hours),
          })
        }
      >
        <Input label="Name" name="name" required hint="It is also the Kafka topic." />
        <Input label="Partitions" name="partitions" type="number" min={1} initial={1} />
        <Input
          label="Retention in hours"
          name="hours"
          type="number"
          initial={24}
          hint="From 24 to 168, as on OCI."
        />
      </DialogButton>
    </>
  );
}

function Streams({ pool, history }: { pool: PoolOverview; history: History }) {
  const rows = pool.streams.map((stream) => ({ stream, ...totalsOf(stream, history.of(stream)) }));
  return (
    <Table
      label={`Streams in ${pool.name}`}
      rows={rows}
      keyOf={({ stream }) => stream.id}
      columns={[
        {
          title: 'Stream',
          cell: ({ stream }) => <a href={streamLink(stream.id)}>{stream.name}</a>,
          style: 'prose',
        },
        { title: 'Partitions', cell: ({ stream }) => stream.partitions.length, style: 'number' },
        { title: 'Messages', cell: (row) => number(row.messages), style: 'number' },
        { title: 'Stored', cell: (row) => bytes(row.sizeBytes), style: 'number' },
        { title: 'Written', cell: (row) => `${number(row.messagesPerSec)}/s`, style: 'number' },
        { title: 'Groups', cell: ({ stream }) => stream.groups.length, style: 'number' },
        {
          title: 'Largest lag',
          cell: (row) => (row.lag === undefined ? '–' : number(row.lag)),
          style: 'number',
        },
        { title: 'Actions', cell: ({ stream }) => <DeleteStream stream={stream} />, style: 'action' },
      ]}
    />
  );
}

function DeleteStream({ stream }: { stream: StreamOverview }) {
  return (
    <DialogButton
      label="Delete"
      tone="quiet"
      title={`Delete ${stream.name}?`}
      submit="Delete"
      isDestructive
      onSubmit={() => request('DELETE', `streams/${stream.id}`)}
    >
      <p>Its messages and groups go with it, for good.</p>
    </DialogButton>
  );
}
