import { int16, int32, nullableString, string } from './types.ts';

export const errorCode = int16.or(0);
export const errorMessage = nullableString.or(null);
export const throttleTimeMs = int32.or(0);
/** The lowest int32 means "not reported": there are no ACLs to report. */
export const authorizedOperations = int32.or(-(2 ** 31));
/** A member's claim to belong to one generation of its group. */
export const claim = {
  groupId: string,
  generation: int32,
  memberId: string,
  instanceId: nullableString.since(3),
};
