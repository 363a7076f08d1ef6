import type { Position } from '../../streams/groups/positions.ts';
import { required } from '../validation.ts';

export const POSITION_TYPES = ['TRIM_HORIZON', 'LATEST', 'AT_TIME'] as const;

export function position(type: Position['type'], timeMs: number | undefined): Position {
  return type === 'AT_TIME' ? { type, timeMs: required('time', timeMs) } : { type };
}
