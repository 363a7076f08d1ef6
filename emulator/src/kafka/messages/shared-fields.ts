import { int16, int32, nullableString } from '../wire/types.ts';

export const errorCode = int16.or(0);
export const errorMessage = nullableString.or(null);
export const throttleTimeMs = int32.or(0);
/** The lowest int32 means "not reported": there are no ACLs to report. */
export const authorizedOperations = int32.or(-(2 ** 31));
