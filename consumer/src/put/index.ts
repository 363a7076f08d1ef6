export { describeTally, ProgressLine } from './progress.ts';
export { put } from './put.ts';
