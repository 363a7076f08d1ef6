import { useEffect, useState } from 'preact/hooks';
import type { MessageRow, StreamOverview } from '../../api.ts';
import { counted } from '../../format.ts';
import { DialogButton } from '../../parts/buttons.tsx';
import { type Fields, Form, Input, numberIfGiven, Select } from '../../parts/form.tsx';
import { Empty, Problem } from '../../parts/layout.tsx';
import { go, streamLink } from '../../state/route.ts';
import type { TabProps } from '../stream-page.tsx';
import { partitionOptions } from '../totals.ts';
import { MessageList } from './message-list.tsx';
import { MessagePanel } from './message-panel.tsx';
import { useTail } from './use-tail.ts';

/** The address holds the filter (`partition`, `key`, `text`) and the place jumped to (`offset` or `time`). */
export function MessagesTab({ stream, route: { query } }: TabProps) {
  const [jumps, setJumps] = useState(0);
  const view = JSON.stringify([query, jumps]);
  const { offset, time } = query;
  const filter = { partition: numberIfGiven(query.partition), key: query.key, text: query.text };
  const isJump = offset !== undefined || time !== undefined;
  // Kept with the view that they belong to, so that a new filter or jump starts afresh.
  const [choice, setChoice] = useState<{ view: string; isLive: boolean; selected?: MessageRow }>();
  const { isLive, selected } = choice?.view === view ? choice : { isLive: !isJump, selected: undefined };
  const pauseAt = (row?: MessageRow) => setChoice({ view, isLive: false, selected: row });
  const { tail, status, run } = useTail(view, stream.id, filter, isLive);

  useEffect(() => {
    if (!isJump) return;
    const place = time
      ? { fromTimeMs: Date.parse(time) }
      : { from: { [filter.partition ?? 0]: Number(offset) } };
    run(() => tail.jump(place).then(pauseAt));
  }, [tail]);

  const show = (fields: Fields) => go(streamLink(stream.id, 'messages', fields));
  const jump = (fields: Fields) => {
    // The address may be the same as before, and the user has still asked to go there.
    setJumps(jumps + 1);
    show(fields);
  };
  const resume = () =>
    isJump ? show({ ...query, offset: undefined, time: undefined }) : setChoice(undefined);
  const rows = tail.rows.filter((row) => row.offset >= (stream.partitions[row.partition]?.startOffset ?? 0));
  const isFiltered = !!(filter.key || filter.text);
  const hasNewer = tail.hasNewer(stream.partitions.map(({ endOffset }) => endOffset));

  return (
    <div class={selected ? 'split' : undefined}>
      <section class="card">
        <div class="toolbar">
          <Form onSubmit={show}>
            <Select
              label="Partition"
              name="partition"
              initial={query.partition ?? ''}
              options={[['', 'All'], ...partitionOptions(stream)]}
            />
            <Input label="Key is" name="key" type="search" initial={query.key} />
            <Input label="Contains" name="text" type="search" initial={query.text} />
            <button type="submit">Filter</button>
          </Form>
          <div class="actions">
            <JumpButton stream={stream} partition={query.partition} jump={jump} />
            <button
              type="button"
              class={isLive ? 'live' : 'live paused'}
              onClick={isLive ? () => pauseAt() : resume}
            >
              {isLive ? 'Pause' : 'Go live'}
            </button>
          </div>
        </div>
        <Problem error={status.error} />
        {/* Always there, so that the rows below do not move under the pointer. */}
        <div class="strip">
          <span>
            {isLive ? 'Live' : 'Paused'}, newest first
            {isFiltered && ` · ${counted(tail.searched, 'message')} searched`}
            {status.isLoading && '…'}
          </span>
          {!isLive && (
            <button type="button" aria-disabled={!hasNewer} onClick={() => run(() => tail.newer())}>
              {hasNewer ? 'Show newer' : 'Nothing newer'}
            </button>
          )}
        </div>
        {rows.length > 0 && <MessageList rows={rows} selected={selected} onSelect={pauseAt} />}
        {rows.length === 0 && !status.isLoading && !status.error && (
          <Empty title={isFiltered ? 'No message matches' : 'No messages yet'}>
            {isLive && 'New ones show here as they are written.'}
          </Empty>
        )}
        {tail.hasOlder && (
          <button
            type="button"
            class="more"
            onClick={() => {
              pauseAt(selected);
              run(() => tail.older());
            }}
          >
            Show older
          </button>
        )}
      </section>
      {selected && <MessagePanel stream={stream} row={selected} onClose={() => pauseAt()} />}
    </div>
  );
}

function JumpButton(props: { stream: StreamOverview; partition?: string; jump(fields: Fields): void }) {
  const jump = ({ partition, offset, time }: Fields) => {
    if ((offset === undefined) === (time === undefined)) throw new Error('Give either an offset or a time.');
    props.jump(
      time ? { partition: props.partition, time: new Date(time).toISOString() } : { partition, offset },
    );
  };
  return (
    <DialogButton label="Jump to" title="Jump to an offset or a time" submit="Jump" onSubmit={jump}>
      <div class="row">
        <Input label="Offset" name="offset" type="number" min={0} />
        <Select
          label="In partition"
          name="partition"
          initial={props.partition}
          options={partitionOptions(props.stream)}
        />
      </div>
      <Input label="Or time" name="time" type="datetime-local" />
    </DialogButton>
  );
}
