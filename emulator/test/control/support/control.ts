import { onTestFinished } from 'vitest';
import { startServer } from '../../../src/server.ts';

/** An emulator with one stream, and short ways to call it over HTTP. */
export async function controlForTest({ spec = 'pool/events:1', ...options } = {}) {
  const server = await startServer({ streams: [spec], ...options });
  onTestFinished(() => server.close());
  const { service, endpoint } = server;
  const [stream] = service.streams.all();

  const call = async (method, path, body?, headers?) => {
    const response = await fetch(endpoint + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  };
  const control = (method, path, body?) => call(method, `/_emulator/${path}`, body);
  const onStream = (method, path, body?) => control(method, `streams/${stream.id}/${path}`, body);
  const rest = (method, path, body?) => call(method, `/20180418/streams/${stream.id}/${path}`, body);

  const bytes = (content) => (content == null ? null : Buffer.from(content));
  const put = (...messages) =>
    service.puts.put(
      stream,
      messages.map(([key, value]) => ({ key: bytes(key), value: bytes(value) })),
    );

  /** Joins a group over REST, and reads without committing. */
  const readAs = async (groupName, instanceName) => {
    const request = { groupName, instanceName, type: 'TRIM_HORIZON', commitOnGet: false };
    const cursor = (await rest('POST', 'groupCursors', request)).body.value;
    const { body, headers } = await rest('GET', `messages?cursor=${encodeURIComponent(cursor)}`);
    const commit = () => rest('POST', `commit?cursor=${encodeURIComponent(headers.get('opc-next-cursor'))}`);
    return { messages: body, commit };
  };

  return { ...server, stream, call, control, onStream, rest, put, readAs };
}
