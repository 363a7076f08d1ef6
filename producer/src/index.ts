export { type PollReport, type ProducerOptions, runProducer } from './run.ts';
export { describeRun } from './watch/opening.ts';
