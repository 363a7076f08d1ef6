export { type ProducerOptions, runProducer } from './run.ts';
export type { PollReport } from './watch/watch.ts';
