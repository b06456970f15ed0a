import { join } from "node:path";
import { hasCode, messageOf } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { decodeText } from "../../model/text.ts";
import type { Database } from "./database.ts";
import { recordable, stampOf } from "./disk.ts";
import { type FileRecord, fileRecord, indexedContent, indexFile, lastText, updateFileRecord } from "./file-index.ts";
import { matchingIds } from "./lookup.ts";
import { readBounded } from "./read-bounded.ts";
import { fileWarning, readTaskFile } from "./read-task-file.ts";

export type FilePlace = Pick<FileRecord, "id" | "path">;

/** Reads these files into the index. One that is broken or gone is marked so, and keeps what it last said. */
export function reindex(db: Database, root: string, files: FilePlace[]): void {
  if (files.length === 0) return;
  db.transaction(() => {
    const reworded = files.filter((file) => readIntoIndex(db, root, file));
    // Only now are all the ids known that a link may be short for.
    if (reworded.length > 0) for (const id of tasksWithUnknownLinks(db)) completeLinks(db, id);
  });
}

/** Returns whether the file says something new. */
function readIntoIndex(db: Database, root: string, { id, path }: FilePlace): boolean {
  const stamp = stampOf(join(root, path));
  const file: FileRecord = { id, path, stamp: recordable(stamp), health: "missing", problem: null };
  try {
    if (stamp) {
      const text = decodeText(readBounded(join(root, path), path, LIMITS.taskFileBytes), path, { keepBom: true });
      Object.assign(file, { health: "ok", problem: fileWarning(text, path) });
      if (text === "" || text !== lastText(db, id)) {
        indexText(db, file, text, Math.floor(stamp.modifiedAt));
        return true;
      }
    }
  } catch (error) {
    if (!hasCode(error, "invalid_input", "limit_exceeded", "EACCES", "ENOENT")) throw error;
    Object.assign(file, { health: "broken", problem: messageOf(error) });
  }
  updateFileRecord(db, file);
  return false;
}

function indexText(db: Database, file: FileRecord, text: string, modifiedAt: number): void {
  const before = indexedContent(db, file.id);
  indexFile(db, file, text, readTaskFile(text, file.path, before?.createdAt ?? modifiedAt));
  if (before) db.run("UPDATE states SET updated_at = max(updated_at, ?) WHERE id = ?", modifiedAt, file.id);
}

function tasksWithUnknownLinks(db: Database): string[] {
  return db.column(
    `SELECT task FROM dependents WHERE blocker NOT IN (SELECT id FROM files)
     UNION SELECT id FROM files WHERE parent IS NOT NULL AND parent NOT IN (SELECT id FROM files)`,
  );
}

function completeLinks(db: Database, id: string): void {
  const [file, content] = [fileRecord(db, id), indexedContent(db, id)];
  if (!file || !content) return;
  const whole = (reference: string): string => {
    const [only, another] = matchingIds(db, reference);
    return only !== undefined && another === undefined ? only : reference;
  };
  const parent = content.parent && whole(content.parent);
  const dependsOn = content.dependsOn.map(whole);
  if (parent === content.parent && dependsOn.every((blocker, index) => blocker === content.dependsOn[index])) return;
  indexFile(db, file, lastText(db, id), { ...content, parent, dependsOn: [...new Set(dependsOn)] });
}
