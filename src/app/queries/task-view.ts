import { describeDeadlock } from "../../model/graph/cycles.ts";
import { explain } from "../../model/graph/explain.ts";
import { ancestorsOf } from "../../model/graph/links.ts";
import { describeHold, type Hold, holdsOn } from "../../model/graph/readiness.ts";
import { gistOf } from "../../model/key-lines.ts";
import type { ShownTask } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { attemptsAt } from "../../platform/store/attempts.ts";
import { childrenOf, dependentsOf, tasksById } from "../../platform/store/queries.ts";
import { findTask, storedLinks } from "../../tracking/tasks/freshness.ts";
import { showTask } from "../../tracking/tasks/read.ts";
import { remainingWork } from "../../tracking/tasks/snapshots.ts";
import { type AttemptSummary, summaryOf } from "./attempts.ts";
import { type Card, cardsOf } from "./cards.ts";
import { catchUp } from "./watch.ts";

const MOST_RELATED = 200;
const MOST_CAUSES = 10;
const MOST_REASONS = 3;
const MOST_LINES = 15;

/** A task with all that is around it. */
export interface TaskView {
  task: Card & ShownTask;
  /** Outermost first. */
  ancestors: string[];
  children: string[];
  dependents: string[];
  /** What keeps it from being ready, and what that comes down to further along the chain. `reasons` words the first holds. */
  why: { holds: Hold[]; reasons: string[]; causes: string[]; deadlocks: string[] };
  attempts: AttemptSummary[];
  /** For the ids above and the task's dependencies. One that does not exist has none. */
  cards: Card[];
}

export function taskViewOf(workspace: Workspace, reference: string): TaskView {
  const { db } = workspace;
  const id = findTask(workspace, reference);
  catchUp(workspace);
  const detail = showTask(workspace, id);
  const evidence = detail.evidence && gistOf(detail.evidence, MOST_LINES).join("\n");
  const [card] = cardsOf(workspace, [id]) as [Card];
  const ancestors = ancestorsOf(storedLinks(workspace), id).reverse();
  const [children, dependents] = [childrenOf(db, id), dependentsOf(db, id)];
  const why =
    card.standing === "waiting" ? whyItWaits(workspace, id) : { holds: [], reasons: [], causes: [], deadlocks: [] };
  const related = [ancestors, children, dependents, detail.dependsOn, why.holds.map(({ by }) => by), why.causes];
  return {
    task: { ...detail, ...card, evidence },
    ...{ ancestors, children, dependents, why },
    attempts: attemptsAt(db, id).map((attempt) => summaryOf(workspace, attempt)),
    cards: cardsOf(workspace, [...new Set(related.flatMap((ids) => ids.slice(0, MOST_RELATED)))]),
  };
}

function whyItWaits(workspace: Workspace, id: string): TaskView["why"] {
  const graph = remainingWork(workspace);
  const { causes, cycles } = explain(graph, id);
  const holds = holdsOn(graph, id);
  const named = new Set(holds.map(({ by }) => by));
  const title = (task: string) => `“${tasksById(workspace.db, [task])[0]?.title ?? task}”`;
  return {
    holds,
    reasons: holds
      .slice(0, MOST_REASONS)
      .map((hold) => describeHold({ ...hold, by: title(hold.by), on: title(hold.on) }, title(id))),
    causes: causes.filter((cause) => !named.has(cause)).slice(0, MOST_CAUSES),
    deadlocks: cycles.slice(0, MOST_CAUSES).map(describeDeadlock),
  };
}
