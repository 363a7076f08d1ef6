export { type ConsumeOptions, consume } from './consume/consume.ts';
export { valueLine } from './consume/value-line.ts';
export type { Position, StreamMessage, Via } from './stream-message.ts';
