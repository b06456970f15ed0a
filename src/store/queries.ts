import type { Anchor } from "../model/anchor.ts";
import type { Kind, Status, Task } from "../model/task.ts";
import type { Database, SqlValue } from "./database.ts";
import { searchQuery } from "./search-index.ts";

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
}

export interface TaskFilter {
  ids?: readonly string[];
  statuses?: readonly Status[];
  kinds?: readonly Kind[];
  /** It must have them all. */
  labels?: readonly string[];
  assignee?: string;
  priority?: number;
  /** Also tasks whose file is broken or missing, as they last read. */
  unreadable?: boolean;
  /** Only those that the stored schedule says can start, best first. */
  ready?: boolean;
  /** Only those that have all these words, best first. A hit in a title counts most. */
  text?: string;
  limit?: number;
}

const FINISHED = "status IN ('done', 'cancelled')";
const AMONG = "IN (SELECT value FROM json_each(?))";
const iso = (column: string): string =>
  `replace(strftime('%Y-%m-%dT%H:%M:%fZ', ${column} / 1000.0, 'unixepoch'), '.000Z', 'Z')`;

const TASK = `json_object(
  'id', id, 'title', title, 'kind', kind, 'status', status, 'priority', priority, 'labels', json(labels),
  'parent', parent, 'dependsOn', json(depends_on), 'assignee', assignee, 'file', path, 'source', json(source),
  'createdAt', ${iso("created_at")}, 'updatedAt', ${iso("updated_at")})`;

/** Readable tasks, by priority and then age unless the filter asks for another order. */
export function selectTasks(db: Database, filter: TaskFilter = {}): Task[] {
  return JSON.parse(selectTasksAsJson(db, filter));
}

/** The same, for a caller that would only write them out again. */
export function selectTasksAsJson(db: Database, filter: TaskFilter): string {
  const { sql, values } = matching(filter);
  return `[${db.value<string>(`SELECT group_concat(task) FROM (SELECT ${TASK} AS task ${sql})`, ...values) ?? ""}]`;
}

export function selectIds(db: Database, filter: TaskFilter): string[] {
  const { sql, values } = matching(filter);
  return db.json(`SELECT json_group_array(id) FROM (SELECT id ${sql})`, ...values);
}

function matching(filter: TaskFilter): { sql: string; values: SqlValue[] } {
  const clauses = [filter.unreadable ? "TRUE" : "health IN ('ok', 'unwritten')"];
  const values: SqlValue[] = [];
  const where = (clause: string, value: SqlValue | readonly string[] | undefined) => {
    if (value === undefined) return;
    clauses.push(clause);
    values.push(Array.isArray(value) ? JSON.stringify(value) : (value as SqlValue));
  };
  where(`id ${AMONG}`, filter.ids);
  where(`status ${AMONG}`, filter.statuses);
  where(`kind ${AMONG}`, filter.kinds);
  where("assignee = ?", filter.assignee);
  where("priority = ?", filter.priority);
  for (const label of filter.labels ?? []) where("? COLLATE NOCASE IN (SELECT value FROM json_each(labels))", label);

  let [source, order] = ["files", "priority, created_at, n"];
  if (filter.ready) {
    [source, order] = ["schedule CROSS JOIN files USING (id)", "priority, chain DESC, created_at, n"];
    clauses.push("NOT held AND status = 'open'");
  } else if (filter.text !== undefined) {
    [source, order] = [
      "(SELECT rowid AS n, bm25(search, 10, 1, 1) AS score FROM search WHERE search MATCH ?) CROSS JOIN files USING (n)",
      "score, n",
    ];
    values.unshift(searchQuery(filter.text));
  }
  const sql = `FROM ${source} JOIN states USING (id) WHERE ${clauses.join(" AND ")} ORDER BY ${order} LIMIT ?`;
  return { sql, values: [...values, filter.limit ?? -1] };
}

/** These tasks, in this order. */
export function tasksById(db: Database, ids: readonly string[]): Task[] {
  const tasks = new Map(selectTasks(db, { ids }).map((task) => [task.id, task]));
  return ids.flatMap((id) => tasks.get(id) ?? []);
}

type OutlineRow = [string, Kind, Status, number, string | null, string[], string, number];

/** A task whose file is missing is left out, unless it had finished: then it goes on not blocking anything. */
function selectOutlines(db: Database, where: string, ...values: SqlValue[]): Outline[] {
  const rows = db.json<OutlineRow[]>(
    `SELECT json_group_array(json_array(
       id, kind, status, priority, parent, json(depends_on), ${iso("created_at")}, health IN ('broken', 'missing')))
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

/** Which of these tasks have finished. */
export function finishedAmong(db: Database, ids: readonly string[]): string[] {
  return db.json(`SELECT json_group_array(id) FROM states WHERE id ${AMONG} AND ${FINISHED}`, JSON.stringify(ids));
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

/** The anchors of every readable task that has any. */
export function anchorsByTask(db: Database): Map<string, Anchor[]> {
  return new Map(
    db.json<[string, Anchor[]][]>(
      `SELECT json_group_array(json_array(id, json(anchors))) FROM texts INDEXED BY texts_anchored JOIN files USING (n)
       WHERE anchors <> '[]' AND health IN ('ok', 'unwritten')`,
    ),
  );
}

/** Of readable tasks. A status that none has is absent. */
export function statusCounts(db: Database): Partial<Record<Status, number>> {
  return db.json(
    `SELECT json_group_object(status, count) FROM (
       SELECT status, count(*) AS count FROM files JOIN states USING (id) WHERE health IN ('ok', 'unwritten') GROUP BY status)`,
  );
}
