import type { ListOptions } from "../../model/requests.ts";
import { STANDINGS, type Standing, type Task } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttempts } from "../../platform/store/attempts.ts";
import { matchingIds } from "../../platform/store/lookup.ts";
import { tasksById } from "../../platform/store/queries.ts";
import { hasMatch } from "../../platform/store/search-index.ts";
import { selectIds, selectStandings, type TaskFilter } from "../../platform/store/task-lists.ts";
import { filterFor } from "../../tracking/tasks/read.ts";
import { withWords } from "../../tracking/tasks/search.ts";
import { type AttemptSummary, summaryOf } from "./attempts.ts";
import { catchUp } from "./watch.ts";

/** A task at a glance. */
export interface Card extends Task {
  standing: Standing;
  parentTitle: string | null;
  /** The one that is open at it. */
  attempt: AttemptSummary | null;
}

export interface Column {
  standing: Standing;
  total: number;
  cards: Card[];
}

export interface CardFilter extends Pick<ListOptions, "under" | "labels" | "kinds" | "assignee" | "priority"> {
  /** Words to search for, or an id. */
  text?: string;
}

/** The matching tasks by standing, with the first few of each. */
export function columnsOf(workspace: Workspace, filter: CardFilter, limitOf: (standing: Standing) => number): Column[] {
  catchUp(workspace);
  const standings = selectStandings(workspace.db, storeFilter(workspace, filter));
  return STANDINGS.map((standing) => {
    const ids = standings.filter(([, its]) => its === standing).map(([id]) => id);
    return { standing, total: ids.length, cards: cardsOf(workspace, ids.slice(0, limitOf(standing))) };
  });
}

/** The best matches for words or an id. */
export function findCards(workspace: Workspace, text: string, limit: number): Card[] {
  catchUp(workspace);
  return cardsOf(workspace, selectIds(workspace.db, { ...storeFilter(workspace, { text }), limit }));
}

/** In this order, without those whose file cannot be read. Call `catchUp` first. */
export function cardsOf(workspace: Workspace, ids: readonly string[]): Card[] {
  const { db } = workspace;
  if (ids.length === 0) return [];
  const tasks = tasksById(db, ids);
  const standings = new Map(selectStandings(db, { ids }));
  const parents = tasksById(db, [...new Set(tasks.flatMap(({ parent }) => parent ?? []))]);
  const titles = new Map<string | null, string>(parents.map(({ id, title }) => [id, title]));
  const attempts = new Map(
    openAttempts(db).flatMap((attempt) => (attempt.role === "work" ? attempt.tasks.map((id) => [id, attempt]) : [])),
  );
  return tasks.map((task) => {
    const attempt = attempts.get(task.id);
    return {
      ...task,
      standing: standings.get(task.id) ?? "waiting",
      parentTitle: titles.get(task.parent) ?? null,
      attempt: attempt ? summaryOf(workspace, attempt) : null,
    };
  });
}

function storeFilter(workspace: Workspace, { text = "", ...options }: CardFilter): TaskFilter {
  const { db } = workspace;
  if (text.trim() === "") return filterFor(workspace, options);
  const ids = matchingIds(db, text);
  const isId = ids.includes(text.trim()) || (ids.length > 0 && !hasMatch(db, text));
  return isId ? filterFor(workspace, { ...options, ids }) : withWords(workspace, filterFor(workspace, options), text);
}
