export { givenStream } from './given-stream.ts';
export { reportTable } from './table.ts';
export type { Venue } from './venue.ts';
export { type Report, type VerifyOptions, verify } from './verify.ts';
