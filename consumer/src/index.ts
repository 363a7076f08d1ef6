export { type ConsumeOptions, consume } from './consume/consume.ts';
export { jsonLine } from './consume/json-line.ts';
export { valueLine } from './consume/value-line.ts';
export type { Place, Position, StreamMessage, Via } from './stream-message.ts';
