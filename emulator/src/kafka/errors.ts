import { BadBatchError, type BadBatchReason, StorageError } from '../log/index.ts';
import { type ErrorKind, InjectedError, InvalidField, StreamingError } from '../streams/errors.ts';
import { CoordinatorRefusal, type CoordinatorRefusalReason } from '../streams/index.ts';

export const ErrorCode = {
  UNKNOWN_SERVER_ERROR: -1,
  OFFSET_OUT_OF_RANGE: 1,
  CORRUPT_MESSAGE: 2,
  UNKNOWN_TOPIC_OR_PARTITION: 3,
  MESSAGE_TOO_LARGE: 10,
  OFFSET_METADATA_TOO_LARGE: 12,
  COORDINATOR_NOT_AVAILABLE: 15,
  INVALID_TOPIC: 17,
  INVALID_REQUIRED_ACKS: 21,
  ILLEGAL_GENERATION: 22,
  INCONSISTENT_GROUP_PROTOCOL: 23,
  INVALID_GROUP_ID: 24,
  UNKNOWN_MEMBER_ID: 25,
  INVALID_SESSION_TIMEOUT: 26,
  REBALANCE_IN_PROGRESS: 27,
  UNSUPPORTED_SASL_MECHANISM: 33,
  ILLEGAL_SASL_STATE: 34,
  UNSUPPORTED_VERSION: 35,
  TOPIC_ALREADY_EXISTS: 36,
  INVALID_PARTITIONS: 37,
  INVALID_REPLICATION_FACTOR: 38,
  INVALID_REPLICA_ASSIGNMENT: 39,
  INVALID_CONFIG: 40,
  INVALID_REQUEST: 42,
  UNSUPPORTED_FOR_MESSAGE_FORMAT: 43,
  POLICY_VIOLATION: 44,
  OUT_OF_ORDER_SEQUENCE_NUMBER: 45,
  INVALID_PRODUCER_EPOCH: 47,
  TRANSACTIONAL_ID_AUTHORIZATION_FAILED: 53,
  KAFKA_STORAGE_ERROR: 56,
  SASL_AUTHENTICATION_FAILED: 58,
  NON_EMPTY_GROUP: 68,
  GROUP_ID_NOT_FOUND: 69,
  FETCH_SESSION_ID_NOT_FOUND: 70,
  UNKNOWN_LEADER_EPOCH: 75,
  UNSUPPORTED_COMPRESSION_TYPE: 76,
  MEMBER_ID_REQUIRED: 79,
  GROUP_MAX_SIZE_REACHED: 81,
  FENCED_INSTANCE_ID: 82,
  INVALID_RECORD: 87,
  UNKNOWN_TOPIC_ID: 100,
  MISMATCHED_ENDPOINT_TYPE: 114,
} as const;
export type ErrorName = keyof typeof ErrorCode;

/** A request that breaks a rule of Kafka's own, which REST has no counterpart of. */
export class KafkaRefusal extends StreamingError {
  constructor(
    readonly errorName: ErrorName,
    message: string,
    explanation = message,
  ) {
    super('invalid', message, explanation);
  }
}

type Cause =
  Exclude<ErrorKind, 'injected'> | CoordinatorRefusalReason | `${BadBatchReason}-batch` | 'storage';
export type ErrorNames = Partial<Record<Cause, ErrorName>>;

const USUAL_NAMES: ErrorNames = {
  invalid: 'INVALID_REQUEST',
  'not-found': 'UNKNOWN_TOPIC_OR_PARTITION',
  'name-taken': 'TOPIC_ALREADY_EXISTS',
  'too-large': 'MESSAGE_TOO_LARGE',
  'over-quota': 'POLICY_VIOLATION',
  'behind-retention': 'OFFSET_OUT_OF_RANGE',
  'beyond-end': 'OFFSET_OUT_OF_RANGE',
  'not-reserved': 'ILLEGAL_GENERATION',
  'not-authenticated': 'SASL_AUTHENTICATION_FAILED',
  storage: 'KAFKA_STORAGE_ERROR',

  'invalid-group-id': 'INVALID_GROUP_ID',
  'invalid-session-timeout': 'INVALID_SESSION_TIMEOUT',
  'inconsistent-protocol': 'INCONSISTENT_GROUP_PROTOCOL',
  'unknown-member': 'UNKNOWN_MEMBER_ID',
  'fenced-instance': 'FENCED_INSTANCE_ID',
  'stale-generation': 'ILLEGAL_GENERATION',
  rebalancing: 'REBALANCE_IN_PROGRESS',
  'too-many': 'GROUP_MAX_SIZE_REACHED',

  'corrupt-batch': 'CORRUPT_MESSAGE',
  'invalid-batch': 'INVALID_RECORD',
  'too-large-batch': 'MESSAGE_TOO_LARGE',
  'unsupported-compression-batch': 'UNSUPPORTED_COMPRESSION_TYPE',
  'unsupported-format-batch': 'UNSUPPORTED_FOR_MESSAGE_FORMAT',
};

const TOPIC_FIELD_NAMES: Record<string, ErrorName> = {
  name: 'INVALID_TOPIC',
  partitions: 'INVALID_PARTITIONS',
  retentionInHours: 'INVALID_CONFIG',
};

/** Clients retry a group's request only on errors that they expect of a coordinator. */
export const COORDINATOR_ERRORS: ErrorNames = {
  storage: 'COORDINATOR_NOT_AVAILABLE',
  invalid: 'INVALID_GROUP_ID',
};

export interface Failure {
  errorCode: number;
  errorMessage: string | null;
}

/** What the client is told. Of the emulator's own failures it learns only the code. */
export function failureOf(error: unknown, names: ErrorNames = {}): Failure {
  const errorMessage =
    error instanceof StreamingError || error instanceof BadBatchError ? error.message : null;
  if (error instanceof InjectedError) return { errorCode: error.reply.kafkaErrorCode, errorMessage };
  if (error instanceof KafkaRefusal) return { errorCode: ErrorCode[error.errorName], errorMessage };
  const cause = causeOf(error);
  const fieldName = error instanceof InvalidField ? TOPIC_FIELD_NAMES[error.field] : undefined;
  const name = cause && (names[cause] ?? fieldName ?? USUAL_NAMES[cause]);
  return { errorCode: ErrorCode[name ?? 'UNKNOWN_SERVER_ERROR'], errorMessage };
}

function causeOf(error: unknown): Cause | undefined {
  if (error instanceof CoordinatorRefusal) return error.reason;
  if (error instanceof StreamingError && error.kind !== 'injected') return error.kind;
  if (error instanceof BadBatchError) return `${error.reason}-batch`;
  return error instanceof StorageError ? 'storage' : undefined;
}
