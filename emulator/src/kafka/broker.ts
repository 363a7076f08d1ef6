import type { Service } from '../streams/index.ts';
import type { Api } from './api.ts';
import type { ProducerSequences } from './producer-sequences.ts';

/** The one broker leads every partition, coordinates every group, and is the controller. */
export const NODE_ID = 0;

/** What all connections share. */
export interface Broker {
  service: Service;
  apis: ReadonlyMap<number, Api>;
  sequences: ProducerSequences;
  authToken: string | undefined;
  hasExplainedIdempotence: boolean;
}
