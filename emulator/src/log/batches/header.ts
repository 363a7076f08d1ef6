// The fixed part of a Kafka record batch, format 2: https://kafka.apache.org/documentation/#recordbatch
import { crc32c } from '../crc.ts';

/** Where each field starts. The CRC covers `attributes` and all that follows. */
export const AT = {
  baseOffset: 0,
  length: 8,
  leaderEpoch: 12,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  baseTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  producerEpoch: 51,
  baseSequence: 53,
  recordCount: 57,
} as const;

export const ATTRIBUTE = { codec: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 } as const;
export const HEADER_BYTES = 61;
export const MAGIC = 2;
/** There is one node, so the leader never changes. */
export const LEADER_EPOCH = 0;

export interface BatchProducer {
  /** -1 unless the producer is idempotent. */
  producerId: number;
  producerEpoch: number;
  baseSequence: number;
  recordCount: number;
}

/** A batch that is known to be sound, with what the limits need to know of its records. */
export interface Batch extends BatchProducer {
  bytes: Buffer;
  /** Keys, values and headers, uncompressed. */
  payloadBytes: number;
  largestKeyBytes: number;
  /** Taken from the records, because some clients leave the header's own field wrong. */
  maxTimestampMs: number;
  isTransactional: boolean;
}

export function producerOf(bytes: Buffer): BatchProducer {
  return {
    producerId: readInt64(bytes, AT.producerId),
    producerEpoch: bytes.readInt16BE(AT.producerEpoch),
    baseSequence: bytes.readInt32BE(AT.baseSequence),
    recordCount: bytes.readInt32BE(AT.recordCount),
  };
}

/** The length field counts only what follows it. */
export function sizeOfBatch(header: Buffer): number {
  return AT.leaderEpoch + header.readInt32BE(AT.length);
}

export function crcOf(bytes: Buffer): number {
  return crc32c(bytes.subarray(AT.attributes));
}

export function isIntact(bytes: Buffer): boolean {
  return crcOf(bytes) === bytes.readUInt32BE(AT.crc);
}

/** Sets the two fields that belong to the broker. Neither is under the CRC. */
export function stamp(bytes: Buffer, baseOffset: number): void {
  bytes.writeBigInt64BE(BigInt(baseOffset), AT.baseOffset);
  bytes.writeInt32BE(LEADER_EPOCH, AT.leaderEpoch);
}

export function readInt64(bytes: Buffer, position: number): number {
  return bytes.readInt32BE(position) * 2 ** 32 + bytes.readUInt32BE(position + 4);
}
