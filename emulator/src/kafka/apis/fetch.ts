import type { StoredBatch } from '../../log/index.ts';
import type { Partition } from '../../streams/index.ts';
import { api } from '../api.ts';
import { ErrorCode, type Failure } from '../errors.ts';
import type { Exchange } from '../exchange.ts';
import { Fetch } from '../messages/records.ts';
import type { RequestOf } from '../wire/message.ts';

const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const MAX_WAIT_MS = 300_000;

type Request = RequestOf<typeof Fetch>;

/** What has been gathered so far from one partition. */
interface Share {
  topic: string;
  index: number;
  firstOffset: number;
  nextOffset: number;
  roomBytes: number;
  batches: StoredBatch[];
  partition?: Partition;
  failure?: Failure;
}

/**
 * Reads batches, waiting for a write if there are too few. Fetch sessions are declined, so each request names
 * all of its partitions.
 */
export const fetch = api(Fetch, {
  // A Fetch names no group, so each connection has the rate of one.
  intent: ({ topics }, session) => ({ operation: 'get', topics, group: session.id }),
  async handle(request, exchange) {
    if (request.sessionId !== 0 && request.sessionEpoch > 0) {
      return { errorCode: ErrorCode.FETCH_SESSION_ID_NOT_FOUND, topics: [] };
    }
    const topics = request.topics.map(({ name, partitions }) => ({
      name,
      shares: partitions.map(({ index, offset, maxBytes }): Share => {
        return {
          topic: name,
          index,
          firstOffset: offset,
          nextOffset: offset,
          roomBytes: maxBytes,
          batches: [],
        };
      }),
    }));
    const shares = topics.flatMap((topic) => topic.shares);
    await gather(shares, request, exchange);
    for (const share of shares) await noteDelivery(share, exchange);
    return { topics: topics.map(({ name, shares }) => ({ name, partitions: shares.map(replyFor) })) };
  },
});

async function gather(
  shares: Share[],
  { maxWaitMs, minBytes, maxBytes }: Request,
  exchange: Exchange,
): Promise<void> {
  const { connection } = exchange.session;
  const deadlineMs = performance.now() + Math.min(maxWaitMs, MAX_WAIT_MS);
  const limitBytes = Math.min(maxBytes, MAX_REPLY_BYTES);
  const isBehind = ({ partition, nextOffset }: Share) => nextOffset !== partition?.endOffset;
  let sizeBytes = 0;
  let isDue = false;

  const readOn = async (share: Share, partition: Partition) => {
    share.partition = partition;
    if (!isBehind(share)) return void (await partition.applyRetention());
    const { endOffset } = partition;
    const roomBytes = Math.min(share.roomBytes, limitBytes - sizeBytes);
    const batches = roomBytes > 0 || sizeBytes === 0 ? await partition.read(share.nextOffset, roomBytes) : [];
    for (const batch of batches) {
      // The reply's first batch goes out whatever its size, or a reader could never get past a large one.
      if (batch.bytes.length > share.roomBytes && sizeBytes > 0) break;
      if (sizeBytes + batch.bytes.length > limitBytes && sizeBytes > 0) break;
      share.batches.push(batch);
      share.nextOffset = batch.lastOffset + 1;
      share.roomBytes -= batch.bytes.length;
      sizeBytes += batch.bytes.length;
    }
    // What is there does not fit, so waiting would add nothing.
    isDue ||= share.nextOffset < endOffset;
    return undefined;
  };

  for (;;) {
    for (const share of shares) {
      share.failure = await exchange.onTopic(share.topic, (stream) =>
        readOn(share, exchange.service.partitions.get(stream, share.index)),
      );
      isDue ||= share.failure !== undefined;
    }
    const leftMs = deadlineMs - performance.now();
    if (isDue || sizeBytes >= minBytes || leftMs <= 0 || connection.isEnded) return;
    if (shares.some(isBehind)) continue;
    await connection.wait(Math.ceil(leftMs), (wake) => {
      const stops = shares.map(({ partition }) => partition?.onChange(wake));
      return () => {
        for (const stop of stops) stop?.();
      };
    });
  }
}

async function noteDelivery(share: Share, exchange: Exchange): Promise<void> {
  const { service, session, header } = exchange;
  const { index, firstOffset, nextOffset } = share;
  const stream = share.partition?.stream;
  if (!stream || share.failure || !service.deliveries.isOn(stream) || session.connection.isEnded) return;
  const clientId = header.clientId ?? '';
  const fetcher = session.broker.consumers.fetcherOf(session, {
    clientId,
    stream,
    index,
    offset: firstOffset,
  });
  if (!fetcher || share.batches.length === 0) return;
  const delivery = {
    ...fetcher,
    via: 'kafka',
    partition: index,
    firstOffset,
    lastOffset: nextOffset - 1,
  } as const;
  share.failure = await exchange.attempt(
    async () => void (await service.deliveries.delivered(stream, delivery)),
    stream,
  );
}

function replyFor({ index, partition, batches, failure }: Share) {
  if (failure || !partition) return { index, ...failure, records: [] };
  const { endOffset, startOffset } = partition.log;
  const records = batches.map(({ bytes }) => bytes);
  return {
    index,
    highWatermark: endOffset,
    lastStableOffset: endOffset,
    logStartOffset: startOffset,
    records,
  };
}
