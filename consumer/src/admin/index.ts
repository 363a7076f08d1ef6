export { groupsTable, listGroups } from './groups.ts';
export { resetGroup, resetTable } from './reset.ts';
export { listStreams, streamsTable } from './streams.ts';
