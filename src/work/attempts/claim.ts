import type { Attempt } from "../../model/attempt.ts";
import { type AttemptState, endingOf, holderOf, landedAs, reportOf } from "../../model/attempt-state.ts";
import type { TaskGroup } from "../../model/graph/task-groups.ts";
import { randomId } from "../../model/ids.ts";
import type { TaskBrief } from "../../model/tracker.ts";
import { attemptsAt, insertAttempt, moveAttempt, openAttemptAt } from "../../platform/store/attempts.ts";
import { ANSWERED } from "../../tracking/trackers/answers.ts";
import { ActiveAttempt, findBrief } from "./active-attempt.ts";
import { REFUNDED } from "./outcome-words.ts";
import { SENT_BACK } from "./round.ts";
import type { Run } from "./run.ts";
import { heardAtStart } from "./thread.ts";

/** An agent that rewrites its own task would otherwise be started again for ever. */
const MOST_RESTARTS = 3;

export interface Claim {
  active: ActiveAttempt;
  group: TaskGroup;
  briefs: TaskBrief[];
  /** The attempts that led up to this one, since work on the task last landed. Oldest first. */
  earlier: Attempt[];
}

/** What a way of delivery has settled about an attempt before its claim. */
export type Reserved = Pick<Attempt, "claimedOn" | "proposal">;

/** Records an attempt at the group, unless another run or a person has got there first. */
export async function claim(run: Run, group: TaskGroup, reserved: Reserved = {}): Promise<Claim | undefined> {
  const { db } = run.workspace;
  const tasks = group.members.map(({ id }) => id);
  // The tracker's answer counts only if no attempt began or ended while it was asked.
  const history = () => tasks.flatMap((id) => attemptsAt(db, id).map(({ id, endedAt }) => `${id} ${endedAt}`)).join();
  const before = history();
  const briefs = (await Promise.all(tasks.map((id) => findBrief(run, id)))).filter((brief) => brief !== undefined);
  if (briefs.length < tasks.length || briefs.some(({ status }) => status !== "open")) return undefined;

  return db.transaction(() => {
    if (history() !== before || [group.task.id, ...tasks].some((id) => openAttemptAt(db, id))) return undefined;
    const all = workOn(run, group.task.id);
    const hasLeft = ({ takenFor }: Attempt) => takenFor !== undefined && !tasks.includes(takenFor);
    const earlier = all.slice(all.findLastIndex((each) => landedAs(each) || hasLeft(each)) + 1);
    const attempt = {
      ...newAttempt(run, group.task.id, group.task.title, tasks),
      ...reserved,
      kind: group.task.kind,
      number: all.length + 1,
      notes: heardAtStart(briefs),
      remark: remarkOn(briefs, all),
    };
    insertAttempt(db, attempt);
    const restarts = earlier.filter((each) => endingOf(each)?.outcome === "edited").length;
    return { active: new ActiveAttempt(run, attempt, restarts < MOST_RESTARTS ? briefs : []), group, briefs, earlier };
  });
}

/** Takes up an attempt that no run has, at the step that it has left unless another is given. Undefined if someone else just has. */
export function adopt(run: Run, attempt: Attempt, step?: "checking"): ActiveAttempt | undefined {
  const { state } = attempt;
  const next: AttemptState =
    state.name === "reporting"
      ? { ...state, run: run.id }
      : { name: step ?? (state.name === "parked" ? state.next : "checking"), run: run.id };
  const adopted = holderOf(attempt) ? undefined : moveAttempt(run.workspace.db, attempt, next);
  return adopted && new ActiveAttempt(run, adopted);
}

export function newAttempt(run: Run, task: string, title: string, tasks: string[]): Attempt {
  return {
    id: randomId("a"),
    state: { name: "queued", run: run.id },
    source: run.source,
    task,
    title,
    tasks,
    number: 1,
    role: "work",
    target: run.target.name,
    route: run.target.route,
    usage: {},
    check: run.check,
    startedAt: Date.now(),
  };
}

/** The attempts to do this task or section, without their reviews. */
export function workOn({ workspace }: Run, task: string): Attempt[] {
  return attemptsAt(workspace.db, task).filter((attempt) => attempt.task === task && attempt.role === "work");
}

/** What the tasks were opened again with, unless that was Coppice's own doing. */
function remarkOn(briefs: TaskBrief[], earlier: Attempt[]): string | undefined {
  const ours: (string | undefined)[] = [
    REFUNDED,
    ANSWERED,
    SENT_BACK,
    ...earlier.map((attempt) => reportOf(attempt)?.message),
  ];
  const said = new Set(
    briefs.flatMap(({ resolution }) => (resolution && !ours.includes(resolution) ? resolution : [])),
  );
  return [...said].join("\n\n") || undefined;
}
