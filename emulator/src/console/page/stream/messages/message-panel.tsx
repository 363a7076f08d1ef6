import { Fragment } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { keyText } from '../../../../control/browse/key-text.ts';
import { get, type MessageDetail, type MessageRow, type StreamOverview } from '../../api.ts';
import { bytes, fromBase64 } from '../../format.ts';
import { Card, Problem } from '../../parts/layout.tsx';
import { useLoaded } from '../../state/loading.ts';
import { streamLink } from '../../state/route.ts';
import { time } from '../../time.ts';
import { hexDump, jsonTokens } from './value-text.ts';

const MAX_SHOWN_BYTES = 128_000;
/** In base64, of a key or a header. */
const MAX_SHOWN_KEY_LENGTH = 2000;
const FORMATS = ['JSON', 'Text', 'Hex'] as const;
type Format = (typeof FORMATS)[number];

interface Props {
  stream: StreamOverview;
  row: MessageRow;
  /** Retention has not dropped it. */
  isHeld: boolean;
  onClose(): void;
}

export function MessagePanel({ stream, row: { partition, offset }, isHeld, onClose }: Props) {
  const path = `streams/${stream.id}/messages/${partition}/${offset}`;
  const { value: message, error } = useLoaded(`${path} ${isHeld}`, async () => {
    if (!isHeld) throw new Error('Retention has dropped this message.');
    return get<MessageDetail>(path);
  });
  useLayoutEffect(() => {
    const closeOnEscape = ({ key, target }: KeyboardEvent) => {
      const hasOwnUse = target instanceof Element && target.closest('dialog, input, select');
      if (key === 'Escape' && !hasOwnUse) onClose();
    };
    addEventListener('keydown', closeOnEscape);
    return () => removeEventListener('keydown', closeOnEscape);
  }, [onClose]);
  const [format, setFormat] = useState<Format>();
  const shown = (base64: string | null) =>
    base64 === null ? <em>null</em> : keyText(fromBase64(base64.slice(0, MAX_SHOWN_KEY_LENGTH)));
  return (
    <Card
      title={`Offset ${offset}`}
      about={
        <>
          Partition {partition} ·{' '}
          <a href={streamLink(stream.id, 'deliveries', { partition, offset })}>Who got it?</a>
        </>
      }
      actions={
        <button type="button" class="quiet" onClick={onClose}>
          Close
        </button>
      }
    >
      <Problem error={error} />
      {message && (
        <>
          <dl class="facts">
            <dt>Time</dt>
            <dd>{time(message.timestamp, 'exact')}</dd>
            <dt>Key</dt>
            <dd>{shown(message.key)}</dd>
            {message.headers.map(({ key, value }, index) => (
              <Fragment key={index}>
                <dt>Header</dt>
                <dd>
                  {key}: {shown(value)}
                </dd>
              </Fragment>
            ))}
          </dl>
          {message.value === null ? (
            <p class="remark">The value is null.</p>
          ) : (
            <Value
              base64={message.value}
              name={`${stream.name}-${partition}-${offset}`}
              {...{ format, setFormat }}
            />
          )}
        </>
      )}
    </Card>
  );
}

function Value(props: { base64: string; name: string; format?: Format; setFormat(format: Format): void }) {
  const { whole, start, text, tokens } = useMemo(() => {
    const whole = fromBase64(props.base64);
    const start = whole.subarray(0, MAX_SHOWN_BYTES);
    const text = new TextDecoder().decode(start);
    return { whole, start, text, tokens: jsonTokens(text) };
  }, [props.base64]);
  const isPossible = (format?: Format) => format !== 'JSON' || tokens !== undefined;
  const format = props.format && isPossible(props.format) ? props.format : tokens ? 'JSON' : 'Text';
  const body = useMemo(() => {
    if (format === 'Hex') return hexDump(start);
    if (format === 'Text') return text;
    return tokens?.map((token, index) => (
      <span key={index} class={token.kind}>
        {token.text}
      </span>
    ));
  }, [format, start]);

  return (
    <>
      <div class="toolbar">
        <fieldset class="segments" aria-label="Show the value as">
          {FORMATS.map((each) => (
            <button
              key={each}
              type="button"
              aria-pressed={each === format}
              disabled={!isPossible(each)}
              onClick={() => props.setFormat(each)}
            >
              {each}
            </button>
          ))}
        </fieldset>
        <button type="button" class="quiet" onClick={() => download(whole, props.name)}>
          Download {bytes(whole.length)}
        </button>
      </div>
      <pre class="value">{body}</pre>
      {whole.length > start.length && <p class="remark">Only the first {bytes(start.length)} are shown.</p>}
    </>
  );
}

function download(content: Uint8Array<ArrayBuffer>, name: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: `${name}.bin` }).click();
  URL.revokeObjectURL(href);
}
