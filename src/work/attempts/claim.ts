import type { Attempt } from "../../model/attempt.ts";
import type { Unit } from "../../model/graph/task-groups.ts";
import { randomId } from "../../model/ids.ts";
import type { TaskBrief } from "../../model/tracker.ts";
import { attemptsAt, insertAttempt, openAttemptAt, readAttempt, updateAttempt } from "../../platform/store/attempts.ts";
import { Assignment, findBrief } from "./assignment.ts";
import type { Run } from "./run.ts";

/** An agent that rewrites its own task would otherwise be started again for ever. */
const MOST_RESTARTS = 3;

export interface Claim {
  assignment: Assignment;
  unit: Unit;
  briefs: TaskBrief[];
  /** The attempts that led up to this one, since work on the task last landed. Oldest first. */
  earlier: Attempt[];
}

/** Records an attempt at the unit, unless another run or a person has got there first. */
export async function claim(run: Run, unit: Unit): Promise<Claim | undefined> {
  const { db } = run.workspace;
  const tasks = unit.members.map(({ id }) => id);
  // The tracker's answer counts only if no attempt began or ended while it was asked.
  const history = () => tasks.flatMap((id) => attemptsAt(db, id).map(({ id, endedAt }) => `${id} ${endedAt}`)).join();
  const before = history();
  const briefs = (await Promise.all(tasks.map((id) => findBrief(run, id)))).filter((brief) => brief !== undefined);
  if (briefs.length < tasks.length || briefs.some(({ status }) => status !== "open")) return undefined;

  return db.transaction(() => {
    if (history() !== before || [unit.task.id, ...tasks].some((id) => openAttemptAt(db, id))) return undefined;
    const all = workOn(run, unit.task.id);
    const earlier = all.slice(all.findLastIndex(({ landed }) => landed) + 1);
    const attempt = { ...newAttempt(run, unit.task.id, unit.task.title, tasks), number: all.length + 1 };
    insertAttempt(db, attempt);
    const restarts = earlier.filter(({ outcome }) => outcome === "edited").length;
    return { assignment: new Assignment(run, attempt, restarts < MOST_RESTARTS ? briefs : []), unit, briefs, earlier };
  });
}

/** Takes up a parked attempt, unless someone else just has. */
export function adopt(run: Run, { id }: Attempt): Assignment | undefined {
  const { db } = run.workspace;
  return db.transaction(() => {
    const attempt = readAttempt(db, id);
    if (!attempt || attempt.run || attempt.endedAt) return undefined;
    return new Assignment(run, updateAttempt(db, id, { run: run.id }));
  });
}

export function newAttempt(run: Run, task: string, title: string, tasks: string[]): Attempt {
  return {
    id: randomId("a"),
    run: run.id,
    source: run.source,
    task,
    title,
    tasks,
    number: 1,
    role: "work",
    stage: "queued",
    target: run.target.name,
    usage: {},
    verify: run.settings.verify,
    startedAt: Date.now(),
  };
}

/** The attempts to do this task or section, without their reviews. */
export function workOn({ workspace }: Run, task: string): Attempt[] {
  return attemptsAt(workspace.db, task).filter((attempt) => attempt.task === task && attempt.role === "work");
}
