import type { Attempt } from "../../model/attempt.ts";
import {
  type AttemptState,
  type BusyState,
  type Ending,
  endingOf,
  type WaitingState,
} from "../../model/attempt-state.ts";
import { CoppiceError, hasCode } from "../../model/errors.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import type { TaskBrief } from "../../model/tracker.ts";
import { type AttemptFacts, moveAttempt, type Patch, updateAttempt } from "../../platform/store/attempts.ts";
import type { Target } from "../landing/target.ts";
import { targetOf } from "../landing/targets/open.ts";
import type { Run } from "./run.ts";
import { noticeNotes } from "./thread.ts";

/** How an attempt leaves a run's hands: over, or waiting in a state from which it can go on. */
export type Conclusion = Ending | WaitingState;

/** An attempt that this run holds. It notices when its tasks are changed from outside. */
export class ActiveAttempt {
  readonly run: Run;
  attempt: Attempt;
  /** Why it must not go on. */
  calledOff: Ending | undefined;
  /** Whether the tracker has been told that the run holds its tasks. */
  isMarked = false;
  readonly #controller = new AbortController();
  readonly #wording: Map<string, string>;
  #seen: string | undefined;

  /** An edit to one of the `briefed` tasks calls the attempt off. */
  constructor(run: Run, attempt: Attempt, briefed: TaskBrief[] = []) {
    this.run = run;
    this.attempt = attempt;
    run.attempts.add(attempt.id);
    this.#wording = new Map(briefed.map((brief) => [brief.id, wordingOf(brief)]));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Where its work goes. */
  get target(): Target {
    return targetOf(this.run.workspace, this.attempt, this.run.target);
  }

  update(patch: Patch<AttemptFacts>): void {
    this.attempt = updateAttempt(this.run.workspace.db, this.attempt.id, patch);
  }

  move(state: AttemptState): void {
    const moved = moveAttempt(this.run.workspace.db, this.attempt, state);
    if (!moved) throw new CoppiceError("stale", `Another process has taken over the attempt at ${this.attempt.task}.`);
    this.attempt = moved;
  }

  /** Begins a step, unless it is at that step. */
  enter(name: BusyState["name"]): void {
    if (this.attempt.state.name !== name) this.move({ name, run: this.run.id });
    this.run.emit({ type: "state", attempt: this.attempt });
  }

  callOff(ending: Ending): void {
    this.calledOff ??= ending;
    this.#controller.abort();
  }

  /** The graph may be a little old, so it only says when to ask. */
  async notice(graph: TaskGraph): Promise<void> {
    const seen = JSON.stringify(this.attempt.tasks.map((id) => graph.nodes.get(id)?.task));
    if (seen === this.#seen || !this.isMarked || endingOf(this.attempt)) return;
    this.#seen = seen;
    const { task } = this.attempt;
    if (graph.nodes.has(task)) await this.isWanted();
    else this.callOff({ outcome: "withdrawn", detail: `${task} was removed.` });
  }

  /** Asks the tracker, and calls the attempt off if not. */
  async isWanted(): Promise<boolean> {
    const briefs: TaskBrief[] = [];
    for (const id of this.attempt.tasks) {
      const brief = await findBrief(this.run, id);
      if (brief) briefs.push(brief);
      const wording = this.#wording.get(id);
      if (!brief) this.callOff({ outcome: "withdrawn", detail: `${id} was removed.` });
      else if (!isHeldForRun(brief)) this.callOff({ outcome: "withdrawn", detail: describeWithdrawal(brief) });
      else if (wording && wording !== wordingOf(brief))
        this.callOff({ outcome: "edited", detail: `${id} was edited.` });
    }
    const { notes, turn, verdict } = noticeNotes(this.run.workspace.db, this.attempt.id, briefs) ?? this.attempt;
    // A person who has accepted the work knows what they said.
    if (notes?.unheard.length && turn?.to !== undefined && !verdict?.person)
      this.callOff({ outcome: "told", detail: "A person added a note that its agent has not heard." });
    return this.calledOff === undefined;
  }
}

export async function findBrief({ tracker }: Pick<Run, "tracker">, id: string): Promise<TaskBrief | undefined> {
  try {
    return await tracker.getTask(id);
  } catch (error) {
    if (hasCode(error, "not_found")) return undefined;
    throw error;
  }
}

export function isHeldForRun({ status, heldByOther }: TaskBrief): boolean {
  return !heldByOther && (status === "in_progress" || status === "review");
}

function describeWithdrawal({ id, status, heldByOther }: TaskBrief): string {
  return heldByOther ? `Someone else took ${id}.` : `${id} was set to ${status} from outside the run.`;
}

/** Ticking a box asks for nothing new. */
function wordingOf({ title, description }: TaskBrief): string {
  return `${title}\n${description.replace(/\[x\]/gi, "[ ]")}`;
}
