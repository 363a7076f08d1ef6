import * as z from 'zod';
import type { Catalog } from '../catalog/catalog.ts';
import { overlaid, revised } from '../catalog/collection.ts';
import { isActive, type Stream } from '../catalog/resources.ts';
import type { Streams } from '../catalog/streams.ts';
import { StreamingError } from '../errors.ts';
import type { Partitions } from '../messages/partitions.ts';
import { parsed } from '../parsed.ts';

const HUNDRED_YEARS_SEC = 100 * 365 * 86_400;
const seconds = z.int().min(0).max(HUNDRED_YEARS_SEC);

const settingsObject = z.strictObject({
  stream_id: z.string(),
  system_id: z.string(),
  stream: z.string(),
  partition_size: z.int().min(2),
  retention_ttl: seconds,
  allow_drop_past_committed: z.boolean(),
  idempotency_key_ttl: seconds,
  empty_compaction_head_ttl: seconds.nullable(),
  delivery_log_mode: z.enum(['off', 'failures', 'all']),
});
const settingsPatch = settingsObject.partial();

export type SettingsObject = z.output<typeof settingsObject>;

/** A stream's own settings, under the names that users see. OCI has none of them. */
export class Settings {
  constructor(
    private readonly catalog: Catalog,
    private readonly streams: Streams,
    private readonly partitions: Partitions,
    /** Brings the stream's retention, heads and logs into line with its settings. */
    private readonly tidy: (stream: Stream) => Promise<void>,
  ) {}

  list(): SettingsObject[] {
    return this.streams.all().filter(isActive).map(toObject);
  }

  get(id: string): SettingsObject {
    return toObject(this.streams.active(id));
  }

  async patch(id: string, input: unknown): Promise<SettingsObject> {
    // What was due under the old settings goes first, so that a longer retention brings nothing back.
    await this.tidy(this.streams.active(id));
    const stream = await this.catalog.change((draft) => {
      const changed = this.preview(id, input);
      draft.set('streams', id, changed);
      return changed;
    });
    await this.tidy(stream);
    return toObject(stream);
  }

  /** The stream as the patch would leave it. It throws what `patch` would, and stores nothing. */
  preview(id: string, input: unknown): Stream {
    const current = this.streams.active(id);
    const wanted = overlaid(toObject(current), parsed(settingsPatch, input));
    this.#check(current, wanted);
    return {
      ...(wanted.stream === current.name ? current : revised(current, { name: wanted.stream })),
      settings: {
        segmentOffsets: wanted.partition_size,
        retentionSec: wanted.retention_ttl,
        mayDropUncommitted: wanted.allow_drop_past_committed,
        idempotencyKeySec: wanted.idempotency_key_ttl,
        emptyHeadSec: wanted.empty_compaction_head_ttl,
        deliveryLog: wanted.delivery_log_mode,
      },
    };
  }

  /** A field that is sent with its present value is no change, so what GET returns can be sent back. */
  #check(stream: Stream, wanted: SettingsObject): void {
    const current = toObject(stream);
    for (const field of ['stream_id', 'system_id'] as const) {
      if (wanted[field] !== current[field]) throw new StreamingError('invalid', `${field} is read-only`);
    }
    if (wanted.stream !== current.stream) this.#checkName(stream, wanted.stream);
    const holdsMessages = this.partitions.of(stream).some(({ log }) => log.endOffset > log.startOffset);
    if (wanted.partition_size !== current.partition_size && holdsMessages) {
      throw new StreamingError('invalid', 'partition_size can be set only while the stream is empty');
    }
  }

  #checkName({ poolId }: Stream, name: string): void {
    try {
      this.streams.checkName('stream', poolId, name);
    } catch (error) {
      // Here a name that is taken is one more bad value, and no conflict.
      const isTaken = error instanceof StreamingError && error.kind === 'name-taken';
      throw isTaken ? new StreamingError('invalid', `stream: ${error.explanation}`) : error;
    }
  }
}

function toObject({ id, poolId, name, settings }: Stream): SettingsObject {
  return {
    stream_id: id,
    system_id: poolId,
    stream: name,
    partition_size: settings.segmentOffsets,
    retention_ttl: settings.retentionSec,
    allow_drop_past_committed: settings.mayDropUncommitted,
    idempotency_key_ttl: settings.idempotencyKeySec,
    empty_compaction_head_ttl: settings.emptyHeadSec,
    delivery_log_mode: settings.deliveryLog,
  };
}
