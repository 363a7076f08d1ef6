export { givenStream } from './given-stream.ts';
export { reportTable } from './table.ts';
export type { Target } from './target.ts';
export { type Report, type VerifyOptions, verify } from './verify.ts';
