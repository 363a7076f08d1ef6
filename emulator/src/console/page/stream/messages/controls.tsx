import type { StreamOverview } from '../../api.ts';
import { DialogButton } from '../../parts/buttons.tsx';
import { type Fields, Form, Input, Select } from '../../parts/form.tsx';
import { partitionOptions } from '../totals.ts';

interface Props {
  stream: StreamOverview;
  query: Fields;
  show(query: Fields): void;
}

export function FilterForm({ stream, query, show }: Props) {
  return (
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
  );
}

export function JumpButton({ stream, query, show }: Props) {
  const jump = ({ partition, offset, time }: Fields) => {
    if ((offset === undefined) === (time === undefined)) throw new Error('Give either an offset or a time.');
    show(time ? { ...query, offset, time: new Date(time).toISOString() } : { partition, offset });
  };
  return (
    <DialogButton label="Jump to" title="Jump to an offset or a time" submit="Jump" onSubmit={jump}>
      <div class="row">
        <Input label="Offset" name="offset" type="number" min={0} />
        <Select
          label="In partition"
          name="partition"
          initial={query.partition}
          options={partitionOptions(stream)}
        />
      </div>
      <Input label="Or time" name="time" type="datetime-local" />
    </DialogButton>
  );
}
