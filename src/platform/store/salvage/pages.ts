import { existsSync, readFileSync } from "node:fs";

const MAGIC = "SQLite format 3\0";
const USUAL_PAGE_SIZE = 4096;
const WAL = { header: 32, frameHeader: 24, littleEndianMagic: 0x377f0682 };

/** A database as bytes, in the format that https://sqlite.org/fileformat2.html gives. Pages count from 1. */
export interface Pages {
  size: number;
  byNumber: Map<number, Buffer>;
  /** Undefined if the file's header is lost. */
  userVersion: number | undefined;
  /** These may still hold rows that were deleted. */
  free: Set<number>;
}

/** Closing the file drops this process's locks on it, so the process must have no connection to it. */
export function readPages(path: string): Pages {
  const file = readFileSync(path);
  const stated = hasHeader(file) ? file.readUInt16BE(16) : 0;
  const size = [512, 1024, 2048, 8192, 16_384, 32_768].includes(stated) ? stated : USUAL_PAGE_SIZE;
  const byNumber = new Map<number, Buffer>();
  for (let at = 0; at + size <= file.length; at += size) byNumber.set(at / size + 1, file.subarray(at, at + size));
  if (existsSync(`${path}-wal`)) applyLog(byNumber, readFileSync(`${path}-wal`), size);

  const first = byNumber.get(1);
  if (!first || !hasHeader(first)) return { size, byNumber, userVersion: undefined, free: new Set() };
  return { size, byNumber, userVersion: first.readUInt32BE(60), free: freePages(byNumber, first.readUInt32BE(32)) };
}

function hasHeader(bytes: Buffer): boolean {
  return bytes.length >= 100 && bytes.toString("latin1", 0, MAGIC.length) === MAGIC;
}

/** Takes the write-ahead log's transactions, up to the first frame that is torn or left from an earlier log. */
function applyLog(pages: Map<number, Buffer>, log: Buffer, size: number): void {
  if (log.length < WAL.header) return;
  const isLittleEndian = log.readUInt32BE(0) === WAL.littleEndianMagic;
  const word = (at: number): number => (isLittleEndian ? log.readUInt32LE(at) : log.readUInt32BE(at));
  let [low, high] = [log.readUInt32BE(24), log.readUInt32BE(28)];
  const addToChecksum = (from: number, length: number): void => {
    for (let at = from; at < from + length; at += 8) {
      low = (low + word(at) + high) >>> 0;
      high = (high + word(at + 4) + low) >>> 0;
    }
  };

  const uncommitted: [number, Buffer][] = [];
  for (let frame = WAL.header; frame + WAL.frameHeader + size <= log.length; frame += WAL.frameHeader + size) {
    const start = frame + WAL.frameHeader;
    addToChecksum(frame, 8);
    addToChecksum(start, size);
    if (low !== log.readUInt32BE(frame + 16) || high !== log.readUInt32BE(frame + 20)) return;
    uncommitted.push([log.readUInt32BE(frame), log.subarray(start, start + size)]);
    const isCommit = log.readUInt32BE(frame + 4) !== 0;
    if (isCommit) for (const [number, page] of uncommitted.splice(0)) pages.set(number, page);
  }
}

function freePages(pages: Map<number, Buffer>, firstTrunk: number): Set<number> {
  const free = new Set<number>();
  for (let number = firstTrunk; !free.has(number); ) {
    const trunk = pages.get(number);
    if (!trunk) break;
    free.add(number);
    const end = 8 + 4 * trunk.readUInt32BE(4);
    if (end > trunk.length) break;
    for (let at = 8; at < end; at += 4) free.add(trunk.readUInt32BE(at));
    number = trunk.readUInt32BE(0);
  }
  return free;
}
