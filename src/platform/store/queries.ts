import type { Absence } from "../../model/absence.ts";
import type { Anchor } from "../../model/anchor.ts";
import type { Kind, Status, Task } from "../../model/task.ts";
import type { Database, SqlValue } from "./database.ts";
import { AMONG, FINISHED, iso } from "./sql.ts";
import { selectTasks } from "./task-lists.ts";

/** A task as the scheduler sees it. One whose file is broken is `external`: it holds others up, but is not offered. */
export interface Outline {
  id: string;
  kind: Kind;
  status: Status;
  priority: number;
  parent: string | null;
  dependsOn: string[];
  createdAt: string;
  external: boolean;
  /** On the branch that is checked out. */
  absent: Absence | undefined;
}

/** These tasks, in this order. */
export function tasksById(db: Database, ids: readonly string[]): Task[] {
  const tasks = new Map(selectTasks(db, { ids }).map((task) => [task.id, task]));
  return ids.flatMap((id) => tasks.get(id) ?? []);
}

type OutlineRow = [string, Kind, Status, number, string | null, string[], string, number, Absence | null];

/** A task whose file is missing is left out, unless it had finished: then it goes on not blocking anything. */
function selectOutlines(db: Database, where: string, ...values: SqlValue[]): Outline[] {
  const rows = db.json<OutlineRow[]>(
    `SELECT json_group_array(json_array(
       id, kind, status, priority, parent, json(depends_on), ${iso("created_at")}, health IN ('broken', 'missing'),
       iif(status = 'done', json((SELECT record FROM absences WHERE task = id)), NULL)))
     FROM files JOIN states USING (id) WHERE (health <> 'missing' OR ${FINISHED}) AND ${where}`,
    ...values,
  );
  return rows.map((row) => ({
    id: row[0],
    kind: row[1],
    status: row[2],
    priority: row[3],
    parent: row[4],
    dependsOn: row[5],
    createdAt: row[6],
    external: row[7] === 1,
    absent: row[8] ?? undefined,
  }));
}

export function allOutlines(db: Database): Outline[] {
  return selectOutlines(db, "TRUE");
}

export function unfinishedOutlines(db: Database): Outline[] {
  return selectOutlines(db, `NOT ${FINISHED}`);
}

export function outlinesById(db: Database, ids: readonly string[]): Outline[] {
  return selectOutlines(db, `id ${AMONG}`, JSON.stringify(ids));
}

/** Which of these tasks have finished, and hold nothing up. */
export function finishedAmong(db: Database, ids: readonly string[]): string[] {
  const sql = `SELECT json_group_array(id) FROM states WHERE id ${AMONG} AND ${FINISHED} AND id NOT IN (SELECT task FROM absences)`;
  return db.json(sql, JSON.stringify(ids));
}

export function parentOf(db: Database, id: string): string | null {
  return db.value<string>("SELECT parent FROM files WHERE id = ? AND health <> 'missing'", id) ?? null;
}

export function childrenOf(db: Database, id: string): string[] {
  return db.column("SELECT id FROM files WHERE parent = ? AND health <> 'missing' ORDER BY created_at, n", id);
}

export function unfinishedChildrenOf(db: Database, id: string): string[] {
  const sql = `SELECT id FROM files JOIN states USING (id) WHERE parent = ? AND health <> 'missing' AND NOT ${FINISHED}`;
  return db.column(sql, id);
}

export function dependenciesOf(db: Database, id: string): string[] {
  return db.json<string[] | null>("SELECT depends_on FROM files WHERE id = ? AND health <> 'missing'", id) ?? [];
}

export function dependentsOf(db: Database, id: string): string[] {
  return db.column("SELECT task FROM dependents JOIN files ON id = task WHERE blocker = ? AND health <> 'missing'", id);
}

/** The anchors of every readable task that has any, or of those among these. */
export function anchorsByTask(db: Database, ids?: readonly string[]): Map<string, Anchor[]> {
  const source = ids
    ? `files CROSS JOIN texts USING (n) WHERE id ${AMONG} AND`
    : "texts INDEXED BY texts_anchored JOIN files USING (n) WHERE";
  return new Map(
    db.json<[string, Anchor[]][]>(
      `SELECT json_group_array(json_array(id, json(anchors))) FROM ${source} anchors <> '[]' AND health IN ('ok', 'unwritten')`,
      ...(ids ? [JSON.stringify(ids)] : []),
    ),
  );
}

/** A task and all under it (0), its ancestors (1), their blockers with their own ancestors (2), and what those wait for (3). */
export function idsAround(db: Database, root: string): string[] {
  return db.json(
    `WITH RECURSIVE near (id, ring) AS (
       SELECT ?, 0
       UNION SELECT files.id, 0 FROM near CROSS JOIN files ON files.parent = near.id WHERE ring = 0
       UNION SELECT files.parent, max(ring, 1) FROM near CROSS JOIN files USING (id) WHERE ring < 3 AND files.parent IS NOT NULL
       UNION SELECT value, max(ring, 1) + 1 FROM near CROSS JOIN files USING (id), json_each(depends_on) WHERE ring < 3)
     SELECT json_group_array(DISTINCT id) FROM near`,
    root,
  );
}

export function unfinishedCount(db: Database): number {
  return db.value<number>(`SELECT count(*) FROM states WHERE NOT ${FINISHED}`) ?? 0;
}

/** Of readable tasks. A status that none has is absent. */
export function statusCounts(db: Database): Partial<Record<Status, number>> {
  return db.json(
    `SELECT json_group_object(status, count) FROM (
       SELECT status, count(*) AS count FROM files JOIN states USING (id) WHERE health IN ('ok', 'unwritten') GROUP BY status)`,
  );
}

/** The commonest labels and assignees, commonest first. */
export function namesInUse(db: Database, limit: number): { labels: string[]; assignees: string[] } {
  const commonest = (names: string) =>
    db.column<string>(`SELECT name FROM (${names}) GROUP BY fold_case(name) ORDER BY count(*) DESC LIMIT ?`, limit);
  return {
    labels: commonest("SELECT value AS name FROM files, json_each(labels) WHERE health <> 'missing'"),
    assignees: commonest("SELECT assignee AS name FROM states WHERE assignee IS NOT NULL"),
  };
}
