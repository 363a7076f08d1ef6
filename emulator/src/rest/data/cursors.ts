import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { checkRange } from '../../streams/catalog/names.ts';
import { startReading } from '../../streams/cursors/partition-reader.ts';
import type { RequestById, RestContext } from '../context.ts';
import { optional, required, text, timeMs, validate } from '../validation.ts';
import { POSITION_TYPES, position } from './position.ts';

const cursorBody = z.object({
  partition: z.string().regex(/^\d+$/, 'expected digits').transform(Number),
  type: z.enum([...POSITION_TYPES, 'AT_OFFSET', 'AFTER_OFFSET']),
  offset: optional(z.int().min(0)),
  time: optional(timeMs),
});

const groupCursorBody = z.object({
  groupName: text,
  type: z.enum(POSITION_TYPES),
  time: optional(timeMs),
  instanceName: optional(text),
  timeoutInMs: optional(z.int()),
  commitOnGet: optional(z.boolean()),
});

export function cursorRoutes(app: FastifyInstance, { service, admit, cursors }: RestContext): void {
  app.post('/streams/:id/cursors', async (request: RequestById) => {
    const stream = service.streams.active(request.params.id);
    const { partition, type, offset, time } = validate(cursorBody, request.body);
    checkRange('partition', partition, { min: 0, max: stream.partitions - 1 });
    await admit(request, { operation: 'cursor', stream, partitions: [partition] });
    const start =
      type === 'AT_OFFSET' || type === 'AFTER_OFFSET'
        ? { type, offset: required('offset', offset) }
        : position(type, time);
    return {
      value: cursors.seal(stream, await startReading(service.partitions.get(stream, partition), start)),
    };
  });

  app.post('/streams/:id/groupCursors', async (request: RequestById) => {
    const stream = service.streams.active(request.params.id);
    const body = validate(groupCursorBody, request.body);
    await admit(request, { operation: 'cursor', stream, group: body.groupName });
    const cursor = await service.groupReader.join(stream, {
      group: body.groupName,
      start: position(body.type, body.time),
      instance: body.instanceName,
      timeoutMs: body.timeoutInMs,
      commitOnGet: body.commitOnGet,
    });
    return { value: cursors.seal(stream, cursor) };
  });
}
