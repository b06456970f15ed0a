import type { SqlValue } from "../sqlite.ts";
import type { Pages } from "./pages.ts";
import { readValues, readVarint } from "./values.ts";

export interface StoredRow {
  /** Null in an index, and in a table without rowids. */
  rowid: number | null;
  values: SqlValue[];
  /** False if a page that held its end is lost. */
  isWhole: boolean;
}

/** One page of a b-tree. */
export interface TreePage {
  hasRowids: boolean;
  /** Its rows and the numbers of its child pages, in key order. */
  items: (StoredRow | number)[];
}

const PAGE_TYPES: Record<number, { hasRowids: boolean; isLeaf: boolean }> = {
  2: { hasRowids: false, isLeaf: false },
  5: { hasRowids: true, isLeaf: false },
  10: { hasRowids: false, isLeaf: true },
  13: { hasRowids: true, isLeaf: true },
};

/** Every page in use that reads as part of a b-tree, whether or not anything still leads to it. */
export function readTreePages(pages: Pages): Map<number, TreePage> {
  const found = new Map<number, TreePage>();
  for (const [number, bytes] of pages.byNumber) {
    if (pages.free.has(number)) continue;
    try {
      const page = readTreePage(pages, bytes, number === 1 ? 100 : 0);
      if (page) found.set(number, page);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
  }
  return found;
}

/** Throws a `RangeError` if the page points outside itself. */
function readTreePage(pages: Pages, bytes: Buffer, header: number): TreePage | undefined {
  const type = PAGE_TYPES[bytes.readUInt8(header)];
  if (!type) return undefined;
  const { hasRowids, isLeaf } = type;
  const firstPointer = header + (isLeaf ? 8 : 12);
  const pointersEnd = firstPointer + 2 * bytes.readUInt16BE(header + 3);
  const items: TreePage["items"] = [];
  for (let pointer = firstPointer; pointer < pointersEnd; pointer += 2) {
    const cell = bytes.readUInt16BE(pointer);
    if (cell < pointersEnd) return undefined;
    if (!isLeaf) items.push(bytes.readUInt32BE(cell));
    if (isLeaf || !hasRowids) items.push(readRow(pages, bytes, isLeaf ? cell : cell + 4, hasRowids));
  }
  if (!isLeaf) items.push(bytes.readUInt32BE(header + 8));
  return { hasRowids, items };
}

function readRow(pages: Pages, bytes: Buffer, cell: number, hasRowids: boolean): StoredRow {
  const [length, afterLength] = readVarint(bytes, cell);
  const [rowid, start] = hasRowids ? readVarint(bytes, afterLength) : [null, afterLength];
  const local = bytesOnPage(length, pages.size, hasRowids);
  const head = bytes.subarray(start, start + local);
  const rest = local < length ? readOverflow(pages, bytes.readUInt32BE(start + local), length - local) : [];
  const row = { rowid, ...readValues(rest.length > 0 ? Buffer.concat([head, ...rest]) : head) };
  if (row.values.length === 0) throw new RangeError("A row has no values.");
  return row;
}

/** The file format's rule for how much of a long row stays on its own page. */
function bytesOnPage(length: number, size: number, hasRowids: boolean): number {
  const most = hasRowids ? size - 35 : Math.floor(((size - 12) * 64) / 255) - 23;
  if (length <= most) return length;
  const least = Math.floor(((size - 12) * 32) / 255) - 23;
  const fitted = least + ((length - least) % (size - 4));
  return fitted <= most ? fitted : least;
}

/** Stops short at a page that does not end the chain where the length says it should. */
function readOverflow({ byNumber, size }: Pages, first: number, length: number): Buffer[] {
  const parts: Buffer[] = [];
  for (let number = first, left = length; left > 0 && parts.length < byNumber.size; left -= size - 4) {
    const page = byNumber.get(number);
    if (!page) break;
    number = page.readUInt32BE(0);
    if (left <= size - 4 ? number !== 0 : !byNumber.has(number)) break;
    parts.push(page.subarray(4, 4 + left));
  }
  return parts;
}
