import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import type { Stream } from '../../streams/catalog/resources.ts';
import { type Cursor, type Delivery, MAX_GET_BYTES } from '../../streams/cursors/cursor.ts';
import { readPartition } from '../../streams/cursors/partition-reader.ts';
import type { RecordQuery } from '../../streams/messages/partition.ts';
import type { RequestById, RestContext } from '../context.ts';
import { rfc3339Run } from '../time.ts';
import { validate, wholeNumberText } from '../validation.ts';

const getQuery = z.object({ cursor: z.string(), limit: wholeNumberText(1, 10_000).default(10_000) });

export function getMessagesRoute(app: FastifyInstance, { service, admit, cursors }: RestContext): void {
  /** Resolves, once the request is admitted, with the way to read for it. */
  async function admitted(request: RequestById, stream: Stream, cursor: Cursor) {
    if (cursor.kind === 'partition') {
      await admit(request, { operation: 'get', stream, group: cursor.readerId });
      return (query: RecordQuery) =>
        readPartition(service.partitions.get(stream, cursor.partition), cursor, query);
    }
    const { group, instance } = cursor;
    const partitions =
      service.consumers.of(stream, group).find(({ name }) => name === instance)?.partitions ?? [];
    await admit(request, { operation: 'get', stream, group, partitions });
    return (query: RecordQuery) => service.groupReader.get(stream, cursor, query);
  }

  // A HEAD would commit, and count messages as delivered.
  app.get('/streams/:id/messages', { exposeHeadRoute: false }, async (request: RequestById, reply) => {
    const stream = service.streams.active(request.params.id);
    const { cursor, limit } = validate(getQuery, request.query);
    const read = await admitted(request, stream, cursors.open(stream, cursor));
    const batchBytes = service.partitions
      .of(stream)
      .reduce((most, it) => Math.max(most, it.largestBatchBytes), 0);
    const { maxBytes, release } = await service.replyBudget.grant(MAX_GET_BYTES, batchBytes);
    const { reads, next } = await read({ limit, maxBytes }).finally(release);
    reply.header('opc-next-cursor', cursors.seal(stream, next)).type('application/json');
    return messagesJson(stream, reads);
  });
}

/** JSON.stringify would search megabytes of base64 for characters to escape. A stream's name is ASCII too. */
function messagesJson(stream: Stream, reads: Delivery['reads']): Buffer {
  const rfc3339 = rfc3339Run();
  const base64 = (bytes: Buffer | null) => (bytes ? `"${bytes.toString('base64')}"` : 'null');
  const messages = reads.flatMap(({ partition, records }) => {
    const source = `"stream":${JSON.stringify(stream.name)},"partition":"${partition}"`;
    return records.map(
      ({ key, value, offset, timestampMs }) =>
        `{${source},"key":${base64(key)},"value":${base64(value)},"offset":${offset},"timestamp":"${rfc3339(timestampMs)}"}`,
    );
  });
  return Buffer.from(`[${messages.join(',')}]`, 'latin1');
}
