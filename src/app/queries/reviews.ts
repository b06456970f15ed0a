import { checkFor, NATIVE } from "../../model/attempt.ts";
import { isWithAgent } from "../../model/attempt-state.ts";
import { readSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttempts } from "../../platform/store/attempts.ts";
import { indexedContent } from "../../platform/store/file-index.ts";
import { selectIds } from "../../platform/store/task-lists.ts";
import { isAwaitingMerge } from "../../tracking/tasks/lifecycle.ts";
import { ownCheckOf } from "../../tracking/tasks/own-check.ts";
import { type AttemptSummary, summaryOf } from "./attempts.ts";
import { cardsOf } from "./cards.ts";
import { catchUp } from "./watch.ts";

/** One thing to accept or reject. */
export interface Submission {
  /** The task to name in the verdict. */
  id: string;
  title: string;
  /** False for a task in another tracker, of which only the attempt is known here. */
  native: boolean;
  /** Null when a person or an agent submitted the task outside a run. */
  attempt: AttemptSummary | null;
  /** What accepting it runs: the project's check, and then its tasks' own. */
  checks: string[];
}

/** The tasks of a section share one piece of work, so they are listed once. */
export function submissions(workspace: Workspace, limit: number): Submission[] {
  const { db } = workspace;
  catchUp(workspace);
  const byWork = new Map<string, Omit<Submission, "checks">>();
  const ids = selectIds(db, { statuses: ["review"] }).filter((id) => !isAwaitingMerge(workspace, id));
  for (const { id, title, attempt } of cardsOf(workspace, ids.slice(0, limit))) {
    const shown = attempt && attempt.tasks.length > 1 ? attempt.title : title;
    if (!byWork.has(attempt?.id ?? id)) byWork.set(attempt?.id ?? id, { id, title: shown, native: true, attempt });
  }
  const tracked = openAttempts(db)
    .filter((attempt) => attempt.source !== NATIVE && attempt.role === "work" && !isWithAgent(attempt))
    .map((work) => ({ id: work.task, title: work.title, native: false, attempt: summaryOf(workspace, work) }));
  const { verify } = readSettings(workspace.root).settings;
  return [...byWork.values(), ...tracked].slice(0, limit).map((each) => {
    const { id, native, attempt } = each;
    const tasks = native ? [attempt?.task ?? id, ...(attempt?.tasks ?? [])] : [];
    const checks = [
      attempt && checkFor(attempt, verify)?.command,
      ...tasks.map((task) => ownCheckOf(db, task, indexedContent(db, task)?.fields ?? {}).verify),
    ];
    return { ...each, checks: [...new Set(checks.flatMap((check) => check ?? []))] };
  });
}
