import { post, type StreamOverview } from '../../api.ts';
import { DialogButton } from '../../parts/buttons.tsx';
import { type Fields, Input } from '../../parts/form.tsx';
import { go, streamLink } from '../../state/route.ts';

export function SendButton({ stream }: { stream: StreamOverview }) {
  const send = async ({ key, value }: Fields) => {
    const path = `streams/${stream.id}/messages`;
    const { partition, offset } = await post<{ partition: number; offset: number }>(path, { key, value });
    go(streamLink(stream.id, 'messages', { partition, offset }));
  };
  return (
    <DialogButton
      label="Send a message"
      tone="primary"
      title={`Send to ${stream.name}`}
      submit="Send"
      onSubmit={send}
    >
      <Input label="Key" name="key" placeholder="null" />
      <label class="field">
        Value
        <textarea name="value" rows={6} placeholder="null" spellcheck={false} />
      </label>
    </DialogButton>
  );
}
