export { type ConsumeOptions, consume } from './consume/consume.ts';
export { jsonLines } from './consume/json-line.ts';
export { valueLines } from './consume/value-line.ts';
export type { Place, Position, StreamMessage, Via } from './stream-message.ts';
