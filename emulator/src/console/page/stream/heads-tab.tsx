import { useState } from 'preact/hooks';
import { type HeadView, post, request, type StreamOverview, withQuery } from '../api.ts';
import { textOfBase64, time } from '../format.ts';
import { ActionButton } from '../parts/buttons.tsx';
import { Form, Input } from '../parts/form.tsx';
import { Empty, Problem } from '../parts/layout.tsx';
import { Table } from '../parts/table.tsx';
import { useLoaded } from '../state/loading.ts';
import { streamLink } from '../state/route.ts';
import { withoutSharedOpenings } from './messages/value-text.ts';
import { changeSettings } from './settings-tab.tsx';
import type { TabProps } from './stream-page.tsx';

const PAGE_SIZE = 25;
const EMPTY_HEAD_SEC = 3600;
const PREVIEW_BASE64_LENGTH = 400;

export function HeadsTab({ stream }: TabProps) {
  if (stream.settings.empty_compaction_head_ttl !== null) return <Heads stream={stream} />;
  return (
    <section class="card">
      <Empty title="This stream keeps no heads">
        <p>A head points to the latest message of its key. OCI has no such thing.</p>
        <ActionButton
          tone="primary"
          action={() => changeSettings(stream, { empty_compaction_head_ttl: EMPTY_HEAD_SEC })}
        >
          Keep heads
        </ActionButton>
      </Empty>
    </section>
  );
}

function Heads({ stream }: { stream: StreamOverview }) {
  const [{ key, lookUps }, setAsked] = useState<{ key?: string; lookUps: number }>({ lookUps: 0 });
  /** The tokens that led to this page. */
  const [pages, setPages] = useState<string[]>([]);
  const { value, error } = useLoaded(
    JSON.stringify([key, lookUps, pages.at(-1)]),
    () => (key === undefined ? loadPage(stream, pages.at(-1)) : lookUp(stream, key)),
    // A listing sorts every key, which is too much to do each second.
    { isPolled: key !== undefined },
  );
  const nextPage = value?.nextPage;
  return (
    <section class="card">
      <div class="toolbar">
        <Form onSubmit={(fields) => setAsked({ key: fields.key, lookUps: lookUps + 1 })}>
          <Input label="Key" name="key" type="search" placeholder="every key" />
          <button type="submit">Look up</button>
        </Form>
        <div class="actions">
          <button
            type="button"
            disabled={key !== undefined || pages.length === 0}
            onClick={() => setPages(pages.slice(0, -1))}
          >
            Previous
          </button>
          <button
            type="button"
            disabled={!nextPage}
            onClick={() => nextPage && setPages([...pages, nextPage])}
          >
            Next
          </button>
        </div>
      </div>
      <Problem error={error} />
      {value?.heads.length === 0 && <Empty title="No message has had a key yet" />}
      {!!value?.heads.length && <HeadsTable stream={stream} heads={value.heads} />}
    </section>
  );
}

function HeadsTable({ stream, heads }: { stream: StreamOverview; heads: HeadView[] }) {
  const preview = (base64: string) => textOfBase64(base64.slice(0, PREVIEW_BASE64_LENGTH));
  const values = withoutSharedOpenings(heads.map(({ message }) => message && preview(message.value ?? '')));
  const link = ({ message }: HeadView) =>
    message && (
      <a href={streamLink(stream.id, 'messages', { partition: message.partition, offset: message.offset })}>
        {message.offset}
      </a>
    );
  return (
    <Table
      label="Heads"
      rows={heads.map((head, index) => ({ ...head, value: values[index] }))}
      keyOf={(head) => head.key}
      columns={[
        { title: 'Key', cell: (head) => <code>{preview(head.key)}</code>, style: 'name' },
        { title: 'Partition', cell: (head) => head.message?.partition, style: 'number' },
        { title: 'Offset', cell: (head) => link(head), style: 'number' },
        { title: 'Since', cell: (head) => time(head.message?.timestamp ?? head.emptySince ?? '') },
        {
          title: 'Value',
          cell: ({ value }) => value ?? <em>empty</em>,
          style: 'preview',
        },
      ]}
    />
  );
}

interface Page {
  heads: HeadView[];
  nextPage?: string | null;
}

async function loadPage(stream: StreamOverview, page?: string): Promise<Page> {
  const response = await request('GET', withQuery(`streams/${stream.id}/heads`, { limit: PAGE_SIZE, page }));
  return { heads: await response.json(), nextPage: response.headers.get('opc-next-page') };
}

async function lookUp(stream: StreamOverview, key: string): Promise<Page> {
  const base64 = btoa(
    Array.from(new TextEncoder().encode(key), (byte) => String.fromCharCode(byte)).join(''),
  );
  return { heads: [await post<HeadView>(`streams/${stream.id}/head`, { key: base64 })] };
}
