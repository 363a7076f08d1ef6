export type { AttemptView, DeliveryFilter, HeadView } from './control/index.ts';
export { type Emulator, startEmulator } from './library/emulator.ts';
export type { NewMessage, ReadOptions, StoredMessage } from './library/messages.ts';
export type { GroupInfo, StreamInfo } from './library/streams.ts';
export type { EmulatorOptions } from './options.ts';
export type { Fault, FaultRequest, Refusal, SettingsObject } from './streams/index.ts';
