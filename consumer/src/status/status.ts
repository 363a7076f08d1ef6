import { parseMessage } from '@headway/common';
import type { KafkaContext } from '@headway/common/kafka';
import { MissingCallError, withAdmin } from '../admin/cluster.ts';
import { type GroupListing, listGroups } from '../admin/groups.ts';
import { currentAtMs, STALE_AFTER_MS } from '../data-age.ts';
import type { StreamMessage } from '../stream-message.ts';
import { Sampler, type Span } from './sample.ts';
import { estimateTraffic, type Traffic } from './traffic.ts';

/** Boards come in bursts, up to a minute apart, so a shorter time would not give a steady rate. */
const WINDOW_MS = 3_600_000;
const SHORTEST_WINDOW_MS = 60_000;
const NEWEST_COUNT = 10;
const PARTITION_BYTES_PER_MINUTE = 60_000_000;
const MINUTES_PER_MONTH = 30 * 24 * 60;
/** Oracle's list price in September 2026, for writing and again for reading. */
const USD_PER_GB = 0.025;

export interface StatusOptions extends KafkaContext {
  staleAfterSec?: number;
}

export interface Status {
  stream: string;
  isStale: boolean;
  staleAfterSec: number;
  /** By TfL's clock where the messages carry it. Like the next, it is null for an empty stream. */
  dataAgeSec: number | null;
  lastMessageAgeSec: number | null;
  /** What the rates come from: the time since the last hour's first message, and what was written in it. */
  window: { seconds: number; messages: number; bytes: number };
  messagesPerMinute: number;
  bytesPerMinute: number;
  partitions: { partition: number; bytesPerMinute: number; shareOfLimit: number }[];
  cost: {
    usdPerGb: number;
    gbPerMonth: number;
    usdPerMonthToWrite: number;
    usdPerMonthForEachReader: number;
  };
  /** Null if the service does not list them. */
  groups: GroupListing[] | null;
}

export async function findStatus(options: StatusOptions): Promise<Status> {
  const { settings, staleAfterSec = STALE_AFTER_MS / 1000 } = options;
  const { nowMs, newest, windowMs, traffic } = await survey(options);
  const ageSec = (timeOf: (message: StreamMessage) => number) =>
    newest.length === 0 ? null : Math.max(0, Math.round((nowMs - Math.max(...newest.map(timeOf))) / 1000));
  const dataAgeSec = ageSec(dataTimeMs);
  return {
    stream: settings.KAFKA_TOPIC,
    isStale: dataAgeSec === null || dataAgeSec > staleAfterSec,
    staleAfterSec,
    dataAgeSec,
    lastMessageAgeSec: ageSec(({ timestamp }) => timestamp),
    ...ratesOf(traffic, windowMs),
    groups: await groupsIfListed(options),
  };
}

async function survey(context: KafkaContext) {
  const nowMs = Date.now();
  const { held, recent } = await findSpans(nowMs - WINDOW_MS, context);
  const sampler = await Sampler.open(held, context);
  const read = async (spans: Span[], maxBytes?: number) =>
    (await sampler.read(spans, maxBytes)).flatMap(({ messages }) => messages);
  try {
    const newest = await read(
      held.map((span) => ({ ...span, from: Math.max(span.from, span.to - NEWEST_COUNT) })),
    );
    // A broker that cannot look a time up says that nothing is recent. Then all that it holds is measured.
    const isMissed = ({ timestamp }: StreamMessage) => timestamp > nowMs - WINDOW_MS;
    const spans = recent.every(({ from, to }) => from === to) && newest.some(isMissed) ? held : recent;

    const first = await read(spans, 0);
    const firstMs = Math.min(...first.map(({ timestamp }) => timestamp));
    const windowMs = first.length === 0 ? WINDOW_MS : Math.max(SHORTEST_WINDOW_MS, nowMs - firstMs);
    return { nowMs, newest, windowMs, traffic: await estimateTraffic(spans, sampler) };
  } finally {
    await sampler.close();
  }
}

/** In each partition, all that it holds, and what it has got since a time. */
function findSpans(sinceMs: number, context: KafkaContext): Promise<{ held: Span[]; recent: Span[] }> {
  const topic = context.settings.KAFKA_TOPIC;
  return withAdmin(context, async (admin) => {
    const partitions = await admin.partitions(topic);
    const starts = await admin.offsetsAt(topic, partitions, sinceMs);
    const bounds = await admin.bounds(topic, partitions);
    const held = bounds.map(({ partition, low, high }) => ({ partition, from: low, to: high }));
    const recent = held.map((span) => ({
      ...span,
      from: Math.max(span.from, starts.get(span.partition) ?? span.to),
    }));
    return { held, recent };
  });
}

/** A producer can be alive and still be sending old boards, so TfL's own time counts where there is one. */
function dataTimeMs({ value, timestamp }: StreamMessage): number {
  const message = parseMessage(value);
  return Math.min(timestamp, (message && currentAtMs(message)) ?? timestamp);
}

function ratesOf(traffic: Traffic[], windowMs: number) {
  const perMinute = (amount: number) => (amount * 60_000) / windowMs;
  const messages = traffic.reduce((sum, each) => sum + each.messages, 0);
  const bytes = traffic.reduce((sum, each) => sum + each.bytes, 0);
  const gbPerMonth = (perMinute(bytes) * MINUTES_PER_MONTH) / 1e9;
  const usdPerMonth = gbPerMonth * USD_PER_GB;
  return {
    window: { seconds: windowMs / 1000, messages, bytes },
    messagesPerMinute: perMinute(messages),
    bytesPerMinute: perMinute(bytes),
    partitions: traffic.map(({ partition, bytes }) => ({
      partition,
      bytesPerMinute: perMinute(bytes),
      shareOfLimit: perMinute(bytes) / PARTITION_BYTES_PER_MINUTE,
    })),
    cost: {
      usdPerGb: USD_PER_GB,
      gbPerMonth,
      usdPerMonthToWrite: usdPerMonth,
      usdPerMonthForEachReader: usdPerMonth,
    },
  };
}

async function groupsIfListed(context: KafkaContext): Promise<GroupListing[] | null> {
  try {
    return await listGroups(context, { topic: context.settings.KAFKA_TOPIC });
  } catch (error) {
    if (!(error instanceof MissingCallError)) throw error;
    context.logger.warn(error.message);
    return null;
  }
}
