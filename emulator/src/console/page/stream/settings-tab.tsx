import { useState } from 'preact/hooks';
import { request, type SettingsObject, type StreamOverview } from '../api.ts';
import { type Fields, Form, Input, numberIfGiven, Select } from '../parts/form.tsx';
import { Card } from '../parts/layout.tsx';
import type { TabProps } from './stream-page.tsx';

export function changeSettings(stream: StreamOverview, changes: Partial<SettingsObject>) {
  return request('PATCH', `streams/${stream.id}/settings`, changes);
}

export function SettingsTab({ stream }: TabProps) {
  const [isSaved, setIsSaved] = useState(false);
  const { settings } = stream;
  const field = (name: keyof SettingsObject) => ({
    name,
    label: name,
    initial: String(settings[name] ?? ''),
  });
  const save = async (fields: Fields) => {
    setIsSaved(false);
    await changeSettings(stream, settingsOf(fields));
    setIsSaved(true);
  };

  return (
    <Card
      title="The stream’s own settings"
      about="OCI has none of these. With the defaults, a stream behaves as it does there."
    >
      <Form class="settings" onSubmit={save}>
        <dl class="facts">
          <dt>stream_id</dt>
          <dd>{settings.stream_id}</dd>
          <dt>system_id</dt>
          <dd>{settings.system_id}</dd>
        </dl>
        <div onInput={() => setIsSaved(false)}>
          <Input
            {...field('stream')}
            required
            hint="The name. A rename keeps the id, messages, groups and cursors."
          />
          <Input
            {...field('retention_ttl')}
            type="number"
            required
            hint="Seconds until a message may go. 0 keeps them for ever."
          />
          <Select
            {...field('allow_drop_past_committed')}
            options={['true', 'false'].map((value) => [value, value])}
            hint="When false, retention waits for the slowest group, and groups do not expire."
          />
          <Select
            {...field('delivery_log_mode')}
            options={['off', 'failures', 'all'].map((mode) => [mode, mode])}
            hint="Which deliveries to groups are recorded. Switching it off empties the log."
          />
          <Input
            {...field('empty_compaction_head_ttl')}
            type="number"
            placeholder="no heads"
            hint="When set, each key has a head that points to its latest message. An empty head goes after this many seconds."
          />
          <Input
            {...field('idempotency_key_ttl')}
            type="number"
            required
            hint="Seconds for which a put that repeats its Idempotency-Key stores nothing."
          />
          <Input
            {...field('partition_size')}
            type="number"
            required
            hint="The most offsets in one segment file. It can change only while the stream is empty."
          />
        </div>
        <div class="actions">
          <button type="submit" class="primary">
            Save
          </button>
          <span role="status">{isSaved && 'Saved'}</span>
        </div>
      </Form>
    </Card>
  );
}

function settingsOf(fields: Fields): Partial<SettingsObject> {
  return {
    stream: fields.stream,
    retention_ttl: numberIfGiven(fields.retention_ttl),
    allow_drop_past_committed: fields.allow_drop_past_committed === 'true',
    delivery_log_mode: fields.delivery_log_mode as SettingsObject['delivery_log_mode'],
    empty_compaction_head_ttl: numberIfGiven(fields.empty_compaction_head_ttl) ?? null,
    idempotency_key_ttl: numberIfGiven(fields.idempotency_key_ttl),
    partition_size: numberIfGiven(fields.partition_size),
  };
}
