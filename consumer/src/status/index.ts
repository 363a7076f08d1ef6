export { renderStatus } from './render.ts';
export { findStatus } from './status.ts';
