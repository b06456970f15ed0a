import type { TaskContent } from "../../model/task.ts";
import type { Database } from "./database.ts";
import { emptyContent } from "./read-task-file.ts";
import { indexForSearch } from "./search-index.ts";

export type Health = "ok" | "unwritten" | "broken" | "missing";

export interface FileRecord {
  id: string;
  /** Relative to the project's root. */
  path: string;
  /** Changes whenever the file does. Empty when the file must be read to tell. */
  stamp: string;
  health: Health;
  problem: string | null;
}

export function fileRecord(db: Database, id: string): FileRecord | undefined {
  return db.get("SELECT id, path, stamp, health, problem FROM files WHERE id = ?", id);
}

/** The file's last readable text. Empty if it never had one. */
export function lastText(db: Database, id: string): string {
  return db.value<string>("SELECT text FROM files JOIN texts USING (n) WHERE id = ?", id) ?? "";
}

export function indexedContent(db: Database, id: string): TaskContent | null {
  return db.json(
    `SELECT json_object(
       'title', title, 'description', description, 'kind', kind, 'priority', priority, 'labels', json(labels),
       'parent', parent, 'dependsOn', json(depends_on), 'anchors', json(anchors), 'source', json(source),
       'createdAt', CAST(created_at AS INTEGER), 'fields', json(fields))
     FROM files JOIN texts USING (n) WHERE id = ?`,
    id,
  );
}

/** Records what a file says. A task that is new to the store starts open. */
export function indexFile(db: Database, file: FileRecord, text: string, content: TaskContent): void {
  const { id } = file;
  const { title, kind, priority, parent, createdAt } = content;
  const json = JSON.stringify;
  const n = db.value<number>("SELECT n FROM files WHERE id = ?", id) ?? null;
  if (n !== null) forgetDependencies(db, id);
  db.run(
    "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    ...[n, id, file.path, file.stamp, file.health, file.problem, title, kind, priority, json(content.labels), parent],
    ...[json(content.dependsOn), content.source && json(content.source), createdAt],
  );
  db.run(
    "INSERT OR REPLACE INTO texts VALUES (last_insert_rowid(), ?, ?, ?, ?)",
    ...[json(content.anchors), json(content.fields), content.description, text],
  );
  for (const blocker of content.dependsOn) db.run("INSERT OR IGNORE INTO dependents VALUES (?, ?)", blocker, id);
  db.run("INSERT OR IGNORE INTO states (id, status, updated_at) VALUES (?, 'open', ?)", id, createdAt);
  indexForSearch(db, id);
}

/** Records where a file is and how it is, and keeps what it last said. */
export function updateFileRecord(db: Database, file: FileRecord): void {
  const { id, path, stamp, health, problem } = file;
  const sql = "UPDATE files SET path = ?, stamp = ?, health = ?, problem = ? WHERE id = ?";
  if (db.run(sql, path, stamp, health, problem, id) === 0) indexFile(db, file, "", emptyContent(id, Date.now()));
}

export function forgetFile(db: Database, id: string): void {
  forgetDependencies(db, id);
  db.run("DELETE FROM search WHERE rowid = (SELECT n FROM files WHERE id = ?)", id);
  db.run("DELETE FROM texts WHERE n = (SELECT n FROM files WHERE id = ?)", id);
  db.run("DELETE FROM files WHERE id = ?", id);
}

/** Files that are broken, hold a conflict, or are missing while their task is unfinished. */
export function troubledFiles(db: Database): FileRecord[] {
  return db.all(
    `SELECT id, path, stamp, health, problem FROM files INDEXED BY files_unwell JOIN states USING (id)
     WHERE (health <> 'ok' OR problem IS NOT NULL) AND health <> 'unwritten'
       AND NOT (health = 'missing' AND status IN ('done', 'cancelled'))`,
  );
}

/** There may be tens of thousands, so they are fetched as one string. */
export function eachRecordedStamp(
  db: Database,
  scope: "unfinished" | "all",
  visit: (path: string, stamp: string) => void,
): void {
  const lines = db.value<string>(
    `SELECT group_concat(path || '//' || stamp, '//') FROM states CROSS JOIN files INDEXED BY files_stamps USING (id)
     WHERE health IN ('ok', 'broken') ${scope === "all" ? "" : "AND status NOT IN ('done', 'cancelled')"}`,
  );
  const parts = lines?.split("//") ?? [];
  for (let at = 0; at < parts.length; at += 2) visit(parts[at] ?? "", parts[at + 1] ?? "");
}

export function missingFiles(db: Database): FileRecord[] {
  return db.all("SELECT id, path, stamp, health, problem FROM files WHERE health = 'missing'");
}

function forgetDependencies(db: Database, id: string): void {
  db.run(
    "DELETE FROM dependents WHERE task = ? AND blocker IN (SELECT value FROM files, json_each(depends_on) WHERE files.id = ?)",
    id,
    id,
  );
}
