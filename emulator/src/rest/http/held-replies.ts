import type { FastifyInstance } from 'fastify';
import type { Service } from '../../streams/index.ts';

/** Counts each reply against the budget until its client has taken it. */
export function countHeldReplies(app: FastifyInstance, { replyBudget }: Service): void {
  app.addHook('onSend', (request, reply, payload, done) => {
    const { socket } = request;
    if ((typeof payload === 'string' || Buffer.isBuffer(payload)) && !socket.destroyed) {
      const release = replyBudget.holdReply(payload.length, 'rest', () => socket.destroy());
      // A reply that is queued behind another never closes by itself if the client goes.
      socket.setMaxListeners(0).once('close', release);
      reply.raw.once('finish', () => {
        socket.off('close', release);
        release();
      });
    }
    done();
  });
}
