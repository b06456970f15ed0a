import { chainsWaiting } from "../../model/graph/chains.ts";
import { describeDeadlock } from "../../model/graph/cycles.ts";
import { type Graph, isPending } from "../../model/graph/graph.ts";
import { descendantsOf } from "../../model/graph/links.ts";
import { holdsOn } from "../../model/graph/readiness.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { dependentsOf } from "../../platform/store/queries.ts";
import {
  amendSchedule,
  linkProblems,
  replaceSchedule,
  type ScheduleRow,
  scheduleChanges,
} from "../../platform/store/schedule.ts";
import { storedLinks } from "./freshness.ts";
import { neighbourhood, remainingWork, waitingFor } from "./snapshots.ts";

const MOST_PROBLEMS = 5;
const MOST_AMENDMENTS = 200;

/**
 * The store keeps the engine's answer for each unfinished task, so that asking what is ready is one query.
 * This brings those answers up to date, and warns of what hand edits have tied up for good.
 */
export function refreshSchedule(workspace: Workspace): void {
  const { db } = workspace;
  let problems = scheduleChanges(db, 1).length === 0 ? linkProblems(db) : null;
  problems ??= db.transaction(() => amend(workspace) ?? rebuild(workspace));
  for (const problem of problems) workspace.warn(problem);
}

function rebuild(workspace: Workspace): string[] {
  const graph = remainingWork(workspace);
  const { lengths, cycles } = chainsWaiting(graph);
  const slots: ScheduleRow[] = [];
  const problems = cycles.map(describeDeadlock);
  for (const [id, { dependencies }] of graph.nodes) {
    if (!isPending(graph, id)) continue;
    slots.push([id, isHeld(graph, id), lengths.get(id) ?? 0]);
    for (const on of dependencies)
      if (!graph.nodes.has(on)) problems.push(`${id} waits for ${on}, which does not exist`);
  }
  const named = problems.slice(0, MOST_PROBLEMS);
  replaceSchedule(workspace.db, slots, named);
  return named;
}

/**
 * Everyday changes alter no other task's chain: blocking a task, finishing one that waited for nothing, and adding
 * one that has no links. Only the holds around them need another look. After any other change, this gives null.
 */
function amend(workspace: Workspace): string[] | null {
  const { db } = workspace;
  const problems = linkProblems(db);
  const changes = scheduleChanges(db, MOST_AMENDMENTS + 1);
  if (!problems || changes.length > MOST_AMENDMENTS) return null;

  const ids = changes.map(({ id }) => id);
  const families = ids.flatMap((id) => [id, ...descendantsOf(storedLinks(workspace), id)]);
  const affected = [...new Set([...families, ...waitingFor(workspace, ids)])];
  if (affected.length > MOST_AMENDMENTS) return null;
  const graph = neighbourhood(workspace, affected);
  const isEveryday = changes.every(({ id, scheduled }) => {
    if (!isPending(graph, id)) return scheduled && !isHeld(graph, id);
    return graph.nodes.has(id) && (scheduled || isLoose(workspace, id));
  });
  if (!isEveryday) return null;

  const finished = ids.filter((id) => !isPending(graph, id));
  const unfinished = affected.filter((id) => graph.nodes.has(id) && isPending(graph, id));
  amendSchedule(
    db,
    finished,
    unfinished.map((id) => [id, isHeld(graph, id)]),
  );
  return problems;
}

function isHeld(graph: Graph, id: string): boolean {
  return holdsOn(graph, id).length > 0;
}

function isLoose(workspace: Workspace, id: string): boolean {
  const links = storedLinks(workspace);
  const linked = [links.childrenOf(id), links.dependenciesOf(id), dependentsOf(workspace.db, id)];
  return links.parentOf(id) === null && linked.flat().length === 0;
}
