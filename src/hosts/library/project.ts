import type { Outcome, StateName } from "../../model/attempt-state.ts";
import type { Report } from "../../model/report.ts";
import type {
  ArchiveOptions,
  ClaimOptions,
  ListOptions,
  Moved,
  NewTask,
  SyncResult,
  TaskEdit,
  Transitioned,
  TransitionOptions,
} from "../../model/requests.ts";
import type { RunSummary } from "../../model/run-summary.ts";
import type { Task, TaskDetail } from "../../model/task.ts";
import type { TaskTree } from "../../model/tracker.ts";
import type { LifecycleVerb } from "../../model/transitions.ts";

export interface ProjectOptions {
  /** Who is acting. The default is `COPPICE_ACTOR`, then git's user name. */
  actor?: string;
  /** Sets the repository up if it is not yet, as `coppice init` does. */
  create?: boolean;
  /** Hears of what does not stop an operation, such as another task's broken file. */
  onWarning?(message: string): void;
}

export interface VerdictOptions {
  /** A remark, or for a rejection the feedback. */
  message?: string;
  /** Refuse, as `stale`, if the work is no longer this commit. */
  commit?: string;
  /** Stops the check. The work then waits for the next run. */
  signal?: AbortSignal;
}

/** The flags of `coppice run`. Whatever is absent comes from the settings. */
export interface RunRequest {
  root?: string;
  /** More roots: the run is for all that is under any. */
  roots?: string[];
  labels?: string[];
  from?: string;
  into?: string;
  agent?: string;
  exec?: string;
  model?: string;
  verify?: string;
  /** Land work with no check, as `--no-verify` does. */
  unchecked?: boolean;
  /** Run with no sandbox, as `--no-sandbox` does. */
  unconfined?: boolean;
  jobs?: number;
  retries?: number;
  timeoutMs?: number;
  idleTimeoutMs?: number;
  budgetUsd?: number;
  review?: "agent" | "human";
  reviewer?: string;
  grouped?: boolean;
  watch?: boolean;
  pullRequest?: boolean;
  pullRequestPerTask?: boolean;
  autoMerge?: boolean;
  push?: boolean;
  remote?: string;
  publish?: boolean;
  queue?: { url?: string; remote?: string };
  /** Ends the run as Ctrl-C would. */
  signal?: AbortSignal;
  /** Hears of each attempt as it begins a step, waits or ends. */
  onAttempt?(attempt: {
    task: string;
    number: number;
    role: "work" | "review";
    state: StateName;
    outcome?: Outcome;
  }): void;
}

/**
 * One repository's tasks. Every call sees what other processes and hand edits have done up to that moment.
 * An `id` may be a unique prefix. A refusal is a `CoppiceError`, and changes nothing.
 */
export interface Project {
  /** The checkout that holds the task folder. */
  readonly root: string;

  add(task: NewTask): Task;
  /** Changes the fields that are given, and leaves the rest of the file as it was. */
  edit(id: string, edit: TaskEdit): Task;
  note(id: string, text: string): Task;
  /** Makes a task wait for another. Refuses a cycle. */
  addDependency(id: string, blocker: string): Task;
  removeDependency(id: string, blocker: string): Task;
  /** Makes a draft, and the tasks under it, available for work. */
  promote(id: string): Task;
  /** Deletes a task that was made by mistake. `force` also removes other tasks' links to it. */
  remove(id: string, options?: { force?: boolean }): void;

  show(id: string): TaskDetail;
  /** Unfinished tasks unless the options ask for others, by priority and then age. */
  list(options?: ListOptions): Task[];
  /** What can be started now, best first. */
  ready(options?: ListOptions): Task[];
  /** Tasks whose title, description, labels or notes have all these words, best first. */
  search(text: string, options?: ListOptions): Task[];
  /** A snapshot for `buildGraph`: one task with all under it and their blockers, or the whole backlog. */
  tree(root?: string): Promise<TaskTree>;

  /** Takes a ready task, or renews the lease on one that the actor holds. */
  claim(id: string, options?: ClaimOptions): Task;
  /** Takes the best ready task, or gives undefined if there is none. Those who ask at once each get a different one. */
  claimNext(options?: ClaimOptions & ListOptions): Task | undefined;
  /** Applies a verb of the lifecycle, and says which tasks that made ready and which projects it closed. */
  transition(id: string, verb: LifecycleVerb, options?: TransitionOptions): Transitioned;

  /** Checks and lands the work that waits on a task, and finishes it. */
  accept(id: string, options?: VerdictOptions): Promise<Moved>;
  /** Sends the work back. The next attempt is given the message. */
  reject(id: string, options?: VerdictOptions): Promise<Moved>;
  /** Runs agents on whatever is ready, and lands the work that passes the check. */
  run(request?: RunRequest): Promise<RunSummary>;
  /** Ends one run, or every one, as Ctrl-C would. Gives their ids. */
  stop(run?: string): Promise<string[]>;
  /** What has landed since the last run began, or since this time, and all that needs a person. */
  report(options?: { since?: Date }): Promise<Report>;
  /** Blocks the task until a person answers. */
  ask(id: string, question: string, options?: string[]): Promise<Task>;
  answer(id: string, text: string): Promise<Task>;
  /** Adds a note. An agent that has the task hears it before its work can land. */
  tell(id: string, text: string): Promise<Task>;
  /** Stops the task's agent, claims the task, and gives a worktree that holds its work. */
  take(id: string): Promise<{ task: Task; path: string; conflicts: string[] }>;
  /** Checks and lands the task's latest work, with no agent. */
  land(id: string): Promise<{ task: Task; target: string; commit: string }>;
  /** Reverts a landed task through the check, and opens it again with this reason. */
  undo(id: string, reason: string): Promise<{ task: Task; commit: string; onTop: { id: string; overlaps: boolean }[] }>;
  /** Merges statuses, notes and history with the remote's `coppice/state` branch. */
  sync(options?: { remote?: string }): Promise<SyncResult>;
  /** Moves finished tasks' files to `archive/YYYY-MM/`, and returns those tasks. */
  archive(options?: ArchiveOptions): Task[];
  close(): void;
}
