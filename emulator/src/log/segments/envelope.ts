// A segment file is a run of entries, each an envelope and then a Kafka batch. See docs/architecture.md.

import {
  AT as BATCH_AT,
  HEADER_BYTES as BATCH_HEADER_BYTES,
  type BatchProducer,
  producerOf,
  readInt64,
  sizeOfBatch,
} from '../batches/header.ts';
import { crc32c } from '../crc.ts';

/** Opens each entry, so that a reader can find the next one beyond damage. */
export const MARKER = Buffer.from('HWAY');
const AT = { crc: 4, syncedBytes: 8, batchesToFollow: 12, appendedAtMs: 16, maxTimestampMs: 24, writeId: 32 };
export const ENVELOPE_BYTES = 40;
/** The envelope and the batch's header: all that the envelope's CRC covers. */
export const ENTRY_HEAD_BYTES = ENVELOPE_BYTES + BATCH_HEADER_BYTES;

export interface Envelope {
  /** How much of the file was already synced when this was written. It tells damage from a torn write. */
  syncedBytes: number;
  /** At least this many more batches belong to the same append, which counts only if all are there. */
  batchesToFollow: number;
  appendedAtMs: number;
  maxTimestampMs: number;
  writeId: number;
}

export interface Entry extends Envelope {
  position: number;
  endPosition: number;
  baseOffset: number;
  endOffset: number;
  producer: BatchProducer;
  /** Whether a scan had to skip bytes to reach it. */
  followsDamage: boolean;
}

export function encodeEnvelope(envelope: Envelope, batch: Buffer, position: number): Buffer {
  const bytes = Buffer.allocUnsafe(ENVELOPE_BYTES);
  bytes.set(MARKER);
  bytes.writeUInt32BE(envelope.syncedBytes, AT.syncedBytes);
  bytes.writeUInt32BE(envelope.batchesToFollow, AT.batchesToFollow);
  bytes.writeDoubleBE(envelope.appendedAtMs, AT.appendedAtMs);
  bytes.writeDoubleBE(envelope.maxTimestampMs, AT.maxTimestampMs);
  bytes.writeDoubleBE(envelope.writeId, AT.writeId);
  // Seeded with the position, so that a copy of an entry inside a message is not taken for an entry.
  const crc = crc32c(bytes.subarray(AT.syncedBytes), position);
  bytes.writeUInt32BE(crc32c(batch.subarray(0, BATCH_HEADER_BYTES), crc), AT.crc);
  return bytes;
}

/** Returns nothing unless `head` is the sound start of an entry. */
export function decodeEntry(head: Buffer, position: number): Entry | undefined {
  if (head.length < ENTRY_HEAD_BYTES || head.readUInt32BE(0) !== MARKER.readUInt32BE(0)) return undefined;
  if (crc32c(head.subarray(AT.syncedBytes), position) !== head.readUInt32BE(AT.crc)) return undefined;
  const envelope = {
    syncedBytes: head.readUInt32BE(AT.syncedBytes),
    batchesToFollow: head.readUInt32BE(AT.batchesToFollow),
    appendedAtMs: head.readDoubleBE(AT.appendedAtMs),
    maxTimestampMs: head.readDoubleBE(AT.maxTimestampMs),
    writeId: head.readDoubleBE(AT.writeId),
  };
  return entryOf(envelope, head.subarray(ENVELOPE_BYTES), position);
}

export function entryOf(envelope: Envelope, batchHeader: Buffer, position: number): Entry {
  const baseOffset = readInt64(batchHeader, BATCH_AT.baseOffset);
  const producer = producerOf(batchHeader);
  // Field by field: this runs for every batch read, and a spread costs more than the CRC.
  return {
    syncedBytes: envelope.syncedBytes,
    batchesToFollow: envelope.batchesToFollow,
    appendedAtMs: envelope.appendedAtMs,
    maxTimestampMs: envelope.maxTimestampMs,
    writeId: envelope.writeId,
    position,
    endPosition: position + ENVELOPE_BYTES + sizeOfBatch(batchHeader),
    baseOffset,
    endOffset: baseOffset + producer.recordCount,
    producer,
    followsDamage: false,
  };
}
