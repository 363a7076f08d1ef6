import { get, type PoolOverview, request, withQuery } from '../api.ts';
import { CopyButton } from '../parts/buttons.tsx';
import { Select } from '../parts/form.tsx';
import { Card, PageHeader, Problem } from '../parts/layout.tsx';
import { useLoaded } from '../state/loading.ts';
import { go } from '../state/route.ts';
import { kcatCommands } from './snippets.ts';

export function ConnectPage({ pool, chosen }: { pool: PoolOverview; chosen?: string }) {
  const query = { pool: pool.id, stream: chosen ?? pool.streams[0]?.id };
  const { value, error } = useLoaded(JSON.stringify(query), async () => ({
    dotenv: await (await request('GET', withQuery('env', query))).text(),
    variables: await get<Record<string, string>>('env', { ...query, format: 'json' }),
  }));
  return (
    <>
      <PageHeader title={`Connect to ${pool.name}`} about={<code>{pool.id}</code>}>
        {pool.streams.length > 1 && (
          <Select
            label="Stream"
            name="stream"
            initial={query.stream}
            options={pool.streams.map(({ id, name }) => [id, name])}
            onChange={(stream) => go(withQuery(`#/pools/${pool.id}`, { stream }))}
          />
        )}
        <a class="button" href="_emulator/ca.pem" download="ca.pem">
          Download ca.pem
        </a>
      </PageHeader>
      <Problem error={error} />
      {value && !value.variables.KAFKA_PASSWORD && (
        <p class="notice">The Kafka password is the emulator’s auth token, which is never shown here.</p>
      )}
      {value && (
        <>
          <Snippet title=".env" about="For Headway’s commands, and your own programs." text={value.dotenv} />
          <Snippet title="kcat" about="Paste it into a shell." text={kcatCommands(value.variables)} />
          <p class="footnote">
            On another machine, or outside the emulator’s container, download ca.pem and give its path
            instead.
          </p>
        </>
      )}
    </>
  );
}

function Snippet({ title, about, text }: { title: string; about: string; text: string }) {
  return (
    <Card title={title} about={about} actions={<CopyButton text={text} />}>
      <pre>{text}</pre>
    </Card>
  );
}
