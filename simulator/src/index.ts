export type { Board, Row } from './boards/board.ts';
export { replayFiles, type SavedBoard, savedBoards } from './boards/saved.ts';
export { FAULT_KINDS, type Fault, type FaultKind } from './http/faults.ts';
export { type AnsweredRequest, type Simulator, type SimulatorOptions, startSimulator } from './simulator.ts';
