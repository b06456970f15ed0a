import type { Kind, Standing, Status, Task } from "../../model/task.ts";
import { foldCase } from "../../model/text.ts";
import type { Database, SqlValue } from "./database.ts";
import { searchQuery } from "./search-index.ts";
import { AMONG, FINISHED, iso } from "./sql.ts";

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
  return jsonArrayOf(db, TASK, filter);
}

export type TaskRow = Pick<Task, "id" | "title" | "kind" | "status" | "priority" | "labels" | "assignee">;

/** Only what a table shows, which takes half the time. */
export function selectRows(db: Database, filter: TaskFilter): TaskRow[] {
  return JSON.parse(selectRowsAsJson(db, filter));
}

export function selectRowsAsJson(db: Database, filter: TaskFilter): string {
  const row = `json_object(
    'id', id, 'title', title, 'kind', kind, 'status', status, 'priority', priority, 'labels', json(labels), 'assignee', assignee)`;
  return jsonArrayOf(db, row, filter);
}

export function selectIds(db: Database, filter: TaskFilter): string[] {
  return JSON.parse(jsonArrayOf(db, "json_quote(id)", filter));
}

/**
 * Unfinished tasks come in the order in which they would be taken up, with the projects that only wait for them last.
 * Finished ones come latest first.
 */
export function selectStandings(db: Database, filter: Omit<TaskFilter, "ready">): [id: string, standing: Standing][] {
  const { source, where, values } = matching(filter);
  return db.json(
    `SELECT json_group_array(json_array(id, iif(status = 'open', iif(held, 'waiting', 'ready'), status))) FROM (
       SELECT id, status, held FROM ${source} LEFT JOIN schedule USING (id) WHERE ${where}
       ORDER BY held IS 1 AND kind = 'project', iif(${FINISHED}, -updated_at, priority), chain DESC, created_at, n)`,
    ...values,
  );
}

function jsonArrayOf(db: Database, item: string, filter: TaskFilter): string {
  const { source, where, order, values } = matching(filter);
  const items = `SELECT ${item} AS item FROM ${source} WHERE ${where} ORDER BY ${order} LIMIT ?`;
  return `[${db.value<string>(`SELECT group_concat(item) FROM (${items})`, ...values, filter.limit ?? -1) ?? ""}]`;
}

function matching(filter: TaskFilter): { source: string; where: string; order: string; values: SqlValue[] } {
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
  where("assignee IS NOT NULL AND fold_case(assignee) = ?", filter.assignee && foldCase(filter.assignee));
  where("priority = ?", filter.priority);
  for (const label of filter.labels ?? [])
    where("? IN (SELECT fold_case(value) FROM json_each(labels))", foldCase(label));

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
  return { source: `${source} JOIN states USING (id)`, where: clauses.join(" AND "), order, values };
}
