// Enough of the protocol for the benchmark to open a thousand light connections.
export { Fetch } from './apis/fetch.ts';
export { Heartbeat } from './apis/heartbeat.ts';
export { JoinGroup } from './apis/join-group.ts';
export { Metadata } from './apis/metadata.ts';
export { OffsetCommit } from './apis/offset-commit.ts';
export { SyncGroup } from './apis/sync-group.ts';
export { FrameSplitter, frame } from './wire/frames.ts';
export { type Message, requestHeader } from './wire/message.ts';
export { Reader } from './wire/reader.ts';
