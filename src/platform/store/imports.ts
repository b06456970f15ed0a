import type { Source, Status } from "../../model/task.ts";
import type { Database } from "./database.ts";

export interface ImportedTask {
  id: string;
  title: string;
  format: string;
  origin: string;
  edition: number;
  parent: string | null;
  status: Status;
  name: Pick<Source, "id" | "group">;
}

/** Every task that came from another tool's files, oldest first. */
export function importedTasks(db: Database): ImportedTask[] {
  const rows = db.json<[string, string, string | null, Status, Source & { origin: string }][]>(
    `SELECT json_group_array(json_array(id, title, parent, status, json(source)))
     FROM (SELECT * FROM files JOIN states USING (id) WHERE source ->> 'origin' IS NOT NULL ORDER BY created_at, n)`,
  );
  return rows.map(([id, title, parent, status, { format, origin, edition, ...name }]) => ({
    id,
    title,
    parent,
    status,
    format,
    origin,
    edition: Number(edition) || 1,
    name,
  }));
}

/** Whether another plan has since been imported from the same place. */
export function isReplaced(db: Database, { origin = "", edition }: Source): boolean {
  const sql = "SELECT 1 FROM files WHERE source ->> 'origin' = ? AND CAST(source ->> 'edition' AS INTEGER) > ? LIMIT 1";
  return db.value(sql, origin, Number(edition) || 1) === 1;
}

/** What the source said of this task when it was last imported here. */
export function readBaseline<T>(db: Database, id: string): T | null {
  return db.json("SELECT said FROM baselines WHERE task = ?", id);
}

export function writeBaseline(db: Database, id: string, said: object): void {
  db.run(
    "INSERT INTO baselines VALUES (?, ?) ON CONFLICT DO UPDATE SET said = excluded.said WHERE said <> excluded.said",
    id,
    JSON.stringify(said),
  );
}
