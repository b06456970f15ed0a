import type { SqlValue } from "../sqlite.ts";

/**
 * SQLite cannot tell that the last page of a long value has been zeroed. That page always holds more than this many
 * bytes, and no real text ends with so many zeros.
 */
export const ZEROED_TAIL_BYTES = 256;

const ZEROED_TAIL = Buffer.alloc(ZEROED_TAIL_BYTES);
const NUMBER_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];
const FIRST_BLOB_TYPE = 12;

/** Throws a `RangeError` if it runs past the end. */
export function readVarint(bytes: Buffer, start: number): [value: number, next: number] {
  let value = 0;
  for (let at = start; at < start + 8; at++) {
    const byte = bytes.readUInt8(at);
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return [value, at + 1];
  }
  return [value * 256 + bytes.readUInt8(start + 8), start + 9];
}

/** The values of one row, in stored order. If its end is lost, those that lay there are null. */
export function readValues(payload: Buffer): { values: SqlValue[]; isWhole: boolean } {
  const [headerSize, firstType] = readVarint(payload, 0);
  const values: SqlValue[] = [];
  let isWhole = true;
  for (let at = firstType, start = headerSize; at < headerSize; ) {
    const [type, next] = readVarint(payload, at);
    const length = NUMBER_BYTES[type] ?? Math.max(0, Math.floor((type - FIRST_BLOB_TYPE) / 2));
    const bytes = payload.subarray(start, start + length);
    isWhole &&= bytes.length === length && !(isText(type) && ZEROED_TAIL.equals(bytes.subarray(-ZEROED_TAIL_BYTES)));
    values.push(isWhole ? decode(type, bytes) : null);
    [at, start] = [next, start + length];
  }
  return { values, isWhole };
}

function isText(type: number): boolean {
  return type > FIRST_BLOB_TYPE && type % 2 === 1;
}

/** Only the search index holds blobs, and it is built afresh. */
function decode(type: number, bytes: Buffer): SqlValue {
  if (isText(type)) return bytes.toString();
  if (type >= 1 && type <= 5) return bytes.readIntBE(0, bytes.length);
  if (type === 6) return Number(bytes.readBigInt64BE());
  if (type === 7) return bytes.readDoubleBE();
  return type === 8 || type === 9 ? type - 8 : null;
}
