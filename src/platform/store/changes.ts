import type { Database } from "./database.ts";

const counted = new WeakSet<Database>();

/**
 * Differs once any task's file or status may have changed. Unlike `Database.version`, it stays the same when this
 * connection records something else, such as what an agent has spent.
 */
export function tasksVersion(db: Database): string | undefined {
  if (!counted.has(db)) {
    const triggers = ["files", "states"].flatMap((table) =>
      ["INSERT", "UPDATE", "DELETE"].map(
        (change) =>
          `CREATE TEMP TRIGGER ${table}_${change} AFTER ${change} ON main.${table} BEGIN UPDATE task_changes SET count = count + 1; END;`,
      ),
    );
    db.exec(`PRAGMA temp_store = MEMORY; CREATE TEMP TABLE task_changes AS SELECT 0 AS count; ${triggers.join("")}`);
    counted.add(db);
  }
  return db.value("SELECT data_version || '.' || count FROM pragma_data_version, task_changes");
}
