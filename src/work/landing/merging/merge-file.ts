import { isUtf8 } from "node:buffer";
import { firstLine, type Part, type Reader, type Reading, textOf } from "./entries.ts";
import { changedVersion, mapVersions, type Versions } from "./hunks.ts";
import { mergeParts } from "./merge-parts.ts";
import { doubledNames, keepsEveryWord, readsBack } from "./soundness.ts";

const BOM = "\uFEFF";

/** A file's text, apart from how it was saved. */
interface Saved {
  text: string;
  hasBom: boolean;
  usesCrlf: boolean;
  lacksLastNewline: boolean;
}

/** Merges two sides' changes to a file by whole entries. Undefined if there is any doubt. */
export async function mergeFile(read: Reader, files: Versions<Buffer>): Promise<Buffer | undefined> {
  const all = [files.base ?? [], files.ours, files.theirs].flat();
  if (all.some((bytes) => bytes.includes(0))) return undefined;
  // Any other encoding passes through unchanged as Latin-1.
  const encoding = all.every((bytes) => isUtf8(bytes)) ? "utf8" : "latin1";
  const mixesEndings = all.some((bytes) => bytes.includes("\r\n") && /(?<!\r)\n/.test(bytes.toString("latin1")));
  const saved = mapVersions(files, (bytes) => opened(bytes.toString(encoding), mixesEndings));
  const text = await mergeText(
    read,
    mapVersions(saved, (each) => each.text),
  );
  if (text === undefined) return undefined;

  const wants = (habit: Exclude<keyof Saved, "text">) =>
    changedVersion(mapVersions(saved, (each) => each[habit])) ?? saved.ours[habit];
  const ended = wants("lacksLastNewline") ? text.replace(/\n$/, "") : text;
  return Buffer.from(
    (wants("hasBom") ? BOM : "") + (wants("usesCrlf") ? ended.replaceAll("\n", "\r\n") : ended),
    encoding,
  );
}

/** The names that git's own merge of a file has left defined twice. */
export async function namesDoubledIn(read: Reader, merged: Buffer, files: Versions<Buffer>): Promise<string[]> {
  const readBytes = (bytes: Buffer) => readWhole(read, opened(bytes.toString()).text);
  const both = await readBytes(merged);
  if (!both) return [];
  // Reading is slow, so each side is read only while some name is still in doubt.
  const sides: Part[][] = [];
  for (const bytes of [files.ours, files.theirs]) {
    const side = doubledNames(both.parts, ...sides).length > 0 && (await readBytes(bytes));
    if (!side) return [];
    sides.push(side.parts);
  }
  return doubledNames(both.parts, ...sides);
}

async function mergeText(read: Reader, texts: Versions<string>): Promise<string | undefined> {
  // Two new files of one name that do not even begin alike are two different files.
  if (texts.base === undefined && firstLine(texts.ours) !== firstLine(texts.theirs)) return undefined;
  const [ours, theirs] = [await readWhole(read, texts.ours), await readWhole(read, texts.theirs)];
  const base = texts.base?.trim() ? await readWhole(read, texts.base) : null;
  if (!ours || !theirs || base === undefined) return undefined;

  const parts = mergeParts({ base: base?.parts, ours: ours.parts, theirs: theirs.parts }, texts);
  if (!parts) return undefined;
  const text = textOf(parts);
  const merged = await readWhole(read, text);
  const isSound =
    merged &&
    (merged.faults ?? 0) <= Math.min(ours.faults ?? 0, theirs.faults ?? 0) &&
    readsBack(parts, merged.parts) &&
    doubledNames(merged.parts, ours.parts, theirs.parts).length === 0 &&
    keepsEveryWord(text, texts);
  return isSound ? text : undefined;
}

/** A layout that the reader does not expect, such as commas that begin lines, shows as a text that is not the same. */
async function readWhole(read: Reader, text: string): Promise<Reading | undefined> {
  try {
    const reading = await read(text);
    return reading && textOf(reading.parts) === text ? reading : undefined;
  } catch (error) {
    // It is nested too deeply.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Where a version mixes line endings, each line keeps its own. */
function opened(written: string, mixesEndings = false): Saved {
  const hasBom = written.startsWith(BOM);
  const usesCrlf = !mixesEndings && written.includes("\r\n");
  const text = (usesCrlf ? written.replaceAll("\r\n", "\n") : written).slice(Number(hasBom));
  const lacksLastNewline = text !== "" && !text.endsWith("\n");
  return { text: lacksLastNewline ? `${text}\n` : text, hasBom, usesCrlf, lacksLastNewline };
}
