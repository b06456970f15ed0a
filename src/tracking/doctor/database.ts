import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { plural } from "../../model/text.ts";
import { damageIn, replaceDamaged } from "../../platform/store/damage.ts";
import { Database } from "../../platform/store/database.ts";
import type { TableLoss } from "../../platform/store/salvage/losses.ts";
import { salvage } from "../../platform/store/salvage/salvage.ts";
import { MIGRATIONS } from "../../platform/store/schema.ts";
import type { Diagnosis } from "./finding.ts";
import { rebuildLostStates } from "./lost-states.ts";

const MOST_NAMED = 200;

export function damagedDatabase(path: string): Diagnosis | undefined {
  const damage = existsSync(path) ? damageIn(path) : undefined;
  if (damage === undefined) return undefined;
  const keptAs = `${path}.damaged-${Date.now()}`;
  return {
    kind: "damaged_database",
    // Only rebuilding it shows what is lost.
    message: [`${path} is damaged (${damage}).`, ...rebuild(path)].join(" "),
    repair: {
      description: `keep it as ${keptAs}, and build a new one from its readable state, the task files and git`,
      apply: () => rebuild(path, (rebuilt) => replaceDamaged(path, rebuilt, keptAs)),
    },
  };
}

/** Builds a database from what survives, which is thrown away once `use` has had it. Says what it lacks. */
function rebuild(path: string, use?: (rebuilt: Database) => void): string[] {
  const folder = `${path}.rebuilding`;
  const rebuilt = join(folder, "state.db");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  try {
    const { losses, leases } = salvage(path, rebuilt, MIGRATIONS);
    const db = new Database(rebuilt, MIGRATIONS);
    try {
      const restored = db.transaction(() => rebuildLostStates(db, leases));
      const sentences = losses.map((loss) => describeLoss(db, loss));
      if (restored.length > 0) sentences.push(`History gives back the status of ${named(restored)}.`);
      use?.(db);
      return sentences.length > 0 ? sentences : ["No state is lost."];
    } finally {
      db.close();
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function describeLoss(db: Database, { table, rows, isUncounted, gaps }: TableLoss): string {
  const column = table === "states" ? "id" : "task";
  const certain = new Set(rows.flatMap((row) => tasksOf(db, table, row[column] ?? row.id)));
  // The tasks that lost their state are named apart, if they ever had a history.
  const searched = table === "states" ? [] : gaps.filter((gap) => gap.column === column);
  const possible = new Set(
    searched.flatMap(({ from, to }) =>
      db.column<string>("SELECT id FROM states WHERE id BETWEEN coalesce(?, id) AND coalesce(?, id)", from, to),
    ),
  );
  const count =
    rows.length === 0
      ? "a page, with any rows on it"
      : `${isUncounted ? "at least " : ""}${plural(rows.length, "row")}`;
  const affected = [
    certain.size > 0 ? `, of ${named([...certain])}` : "",
    possible.size > 0 ? `, perhaps of ${named([...possible])}` : "",
  ];
  return `The table ${table} has lost ${count}${affected.join("")}.`;
}

function tasksOf(db: Database, table: string, key: unknown): string[] {
  if (typeof key !== "string") return [];
  if (table === "attempts") return db.column("SELECT task FROM attempt_tasks WHERE attempt = ?", key);
  return db.column("SELECT id FROM states WHERE id = ?", key);
}

function named(ids: string[]): string {
  const more = ids.length > MOST_NAMED ? ` and ${ids.length - MOST_NAMED} more` : "";
  return `${plural(ids.length, "task")} (${ids.toSorted().slice(0, MOST_NAMED).join(", ")}${more})`;
}
