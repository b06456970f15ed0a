import type { Absence } from "./absence.ts";
import type { Anchor } from "./anchor.ts";
import type { Shareable } from "./shareable.ts";
import type { Note, Status, Task } from "./task.ts";

export interface TreeTask extends Omit<Task, "parent" | "dependsOn"> {
  /** Outside the run's scope: it can hold up tasks inside, but is never run or closed. */
  external?: boolean;
  anchors?: Anchor[];
  /** Its text is by outsiders, and nobody has allowed it. `title` is then a stand-in, so that no prompt can have it. */
  withheld?: { title: string; outsiders: string[] };
  /** It was finished while a run had it or had set it aside, as by a merge, and no run has seen to that. */
  isUnsettled?: boolean;
  /** It is done, but its work is not on the branch at hand. A tracker leaves this out. */
  absent?: Absence | undefined;
}

export const WITHHELD_TITLE = "(text not allowed yet)";

/** An issue's text, as a person is shown it before they allow it. */
export interface IssueText {
  id: string;
  title: string;
  description: string;
  /** Those without write access who wrote or edited it. Empty once it is allowed. */
  outsiders: string[];
  digest: string;
}

/** Reads from left to right: `from` has the parent `to`, depends on `to`, or blocks `to`. */
export interface Relation {
  type: "parent" | "depends_on" | "blocks";
  from: string;
  to: string;
}

export interface TaskTree<T = TreeTask> {
  /** Null for a whole backlog. */
  root: string | null;
  tasks: T[];
  relations: Relation[];
}

/** One entry in a task's thread. */
export interface Remark extends Note {
  kind: "note" | "question" | "answer" | "feedback";
}

/** What an agent is told about a task. */
export interface TaskBrief {
  id: string;
  title: string;
  status: Status;
  description: string;
  resolution: string | null;
  /** In progress, but not for a run: a person or another tool has taken it. Absent where a tracker cannot tell. */
  heldByOther?: boolean;
  notes: Note[];
  /** Questions, answers and feedback that the tracker keeps besides, oldest first. */
  remarks?: Remark[];
  /** It is blocked on a question, and a person has replied in the tracker itself. */
  isAnswered?: boolean;
  /** It is in review, and some clone keeps its work for a person's verdict. Only a hosted tracker says. */
  awaitsVerdict?: boolean;
  /** When it was last reopened, by the service's clock. Only a hosted tracker says. */
  reopenedAt?: string | undefined;
  anchors: Anchor[];
  /** The task's own check, and its leave to change what tests expect. Only Coppice's own task files can give these. */
  verify?: string | undefined;
  changesTests?: boolean;
  /** The keys `agent` and `model` choose who does the task. */
  data: Record<string, string>;
}

/**
 * All that a run asks of wherever tasks are kept. A passing outage rejects with the code `unavailable`,
 * and the caller may try again; any other code is final.
 */
export interface Tracker {
  /**
   * The root, all its descendants, and their blockers. Whole or rejected, never partial.
   * A run calls this often, so a hosted tracker answers from a recent copy that includes its own writes.
   * While nothing has changed, it may be the same object, which the caller must leave as it is.
   */
  getTaskTree(root: string | null): Promise<TaskTree>;
  getTask(id: string): Promise<TaskBrief>;
  /**
   * Setting the status that a task already has changes nothing. `message` is the resolution or the reason.
   * `by` is the person who decided it, for a tracker that can record another name than the run's.
   */
  setTaskStatus(id: string, status: Status, message?: Shareable, by?: string): Promise<void>;
  /** Takes a task from `done` to `blocked` without its ever being open. Coppice's own store does that by itself. */
  takeBack?(id: string, why: Shareable): Promise<void>;
  /** Tells all clones that a task in review `awaitsVerdict`, until it is given another status or message. */
  holdForVerdict?(id: string, why: Shareable): Promise<void>;
  /** Blocks the task on a question, put where people will see it. Asking again what is still unanswered changes nothing. */
  ask(id: string, question: Shareable, by?: string): Promise<void>;
  addNote(id: string, text: Shareable): Promise<void>;
  /** Merges these keys into the task's data. Idempotent. */
  setTaskData(id: string, data: Record<string, string>): Promise<void>;
}
