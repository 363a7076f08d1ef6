import { useState } from 'preact/hooks';
import type { StreamOverview } from '../../api.ts';
import { counted } from '../../format.ts';
import { type Fields, numberIfGiven } from '../../parts/form.tsx';
import { Empty, Problem } from '../../parts/layout.tsx';
import { go, streamLink } from '../../state/route.ts';
import type { TabProps } from '../stream-page.tsx';
import { FilterForm, JumpButton } from './controls.tsx';
import { MessageList } from './message-list.tsx';
import { MessagePanel } from './message-panel.tsx';
import type { Place } from './tail.ts';
import { useViewer, type Viewer } from './viewer.ts';

/** The address holds the filter (`partition`, `key`, `text`) and the place jumped to (`offset` or `time`). */
export function MessagesTab({ stream, route: { query } }: TabProps) {
  const [restarts, setRestarts] = useState(0);
  const filter = { partition: numberIfGiven(query.partition), key: query.key, text: query.text };
  const place = placeOf(query);
  const viewer = useViewer(JSON.stringify([query, restarts]), stream.id, filter, place);
  const { isLive, selected, jumpedTo } = viewer;

  const show = (fields: Fields) => {
    const link = streamLink(stream.id, 'messages', fields);
    if (link === location.hash) setRestarts(restarts + 1);
    else go(link);
  };
  const toggle = () => {
    if (isLive) viewer.pauseAt(undefined);
    else if (place) show({ ...query, offset: undefined, time: undefined });
    else viewer.goLive();
  };

  return (
    <>
      <div class="toolbar bare">
        <FilterForm {...{ stream, query, show }} />
        <div class="actions">
          <JumpButton {...{ stream, query, show }} />
          <button type="button" class={isLive ? 'live' : 'live paused'} onClick={toggle}>
            {isLive ? 'Pause' : 'Go live'}
          </button>
        </div>
      </div>
      <Problem error={viewer.error} />
      {query.offset && jumpedTo !== undefined && jumpedTo?.offset !== Number(query.offset) && (
        <p class="notice">There is no message at offset {query.offset}. These are the nearest.</p>
      )}
      <div class={selected ? 'split' : undefined}>
        <Messages stream={stream} viewer={viewer} isFiltered={!!(filter.key || filter.text)} />
        {selected && (
          <MessagePanel stream={stream} row={selected} onClose={() => viewer.pauseAt(undefined)} />
        )}
      </div>
    </>
  );
}

function placeOf({ partition = '0', offset, time }: Fields): Place | undefined {
  if (time) return { fromTimeMs: Date.parse(time) };
  return offset ? { from: { [partition]: Number(offset) } } : undefined;
}

function Messages({
  stream,
  viewer,
  isFiltered,
}: {
  stream: StreamOverview;
  viewer: Viewer;
  isFiltered: boolean;
}) {
  const { tail, isLive, isLoading } = viewer;
  const rows = tail.rows.filter((row) => row.offset >= (stream.partitions[row.partition]?.startOffset ?? 0));
  const hasNewer = tail.hasNewer(stream.partitions.map(({ endOffset }) => endOffset));
  return (
    <section class="card">
      {/* Always there, so that the rows below do not move under the pointer. */}
      <div class="strip">
        <span>
          {isLive ? 'Live' : 'Paused'}, newest first
          {isFiltered && ` · ${counted(tail.searched, 'message')} searched`}
          {isLoading && '…'}
        </span>
        {!isLive && (
          <button type="button" aria-disabled={!hasNewer} onClick={() => viewer.extend('newer')}>
            {hasNewer ? 'Show newer' : 'Nothing newer'}
          </button>
        )}
      </div>
      {rows.length > 0 && (
        <MessageList rows={rows} selected={viewer.selected} onSelect={(row) => viewer.pauseAt(row)} />
      )}
      {rows.length === 0 && !isLoading && !viewer.error && (
        <Empty title={isFiltered ? 'No message matches' : 'No messages yet'}>
          {isLive && 'New ones show here as they are written.'}
        </Empty>
      )}
      {tail.hasOlder && rows.length > 0 && (
        <button type="button" class="more" onClick={() => viewer.extend('older')}>
          Show older
        </button>
      )}
    </section>
  );
}
