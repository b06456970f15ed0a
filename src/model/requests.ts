import type { Anchor } from "./anchor.ts";
import type { Kind, Status, Task } from "./task.ts";

// What the everyday operations take and give. The library publishes these types.

export interface NewTask {
  title: string;
  description?: string;
  kind?: Kind;
  priority?: number;
  labels?: string[];
  parent?: string | null;
  dependsOn?: string[];
  anchors?: Anchor[];
  /** A command that must pass before it is done. In an edit, an empty one takes that away. */
  verify?: string;
  /** Its work may change what tests expect. */
  changesTests?: boolean;
}

export interface TaskEdit extends Partial<NewTask> {
  addLabels?: string[];
  removeLabels?: string[];
}

export interface ListOptions {
  /** Finished tasks are left out unless this or `all` asks for them. */
  statuses?: Status[];
  all?: boolean;
  /** Only this task's descendants, at any depth. */
  under?: string;
  /** A task must have every one of these. */
  labels?: string[];
  kinds?: Kind[];
  assignee?: string;
  priority?: number;
  /** Only these tasks, by their whole ids. */
  ids?: string[];
  limit?: number;
}

export interface ClaimOptions {
  /** How long the claim lasts unless it is renewed. The default is the `lease` setting. */
  leaseMs?: number;
  message?: string;
}

export interface TransitionOptions {
  /** The resolution, the feedback or the reason. */
  message?: string;
  /** Go ahead although someone else holds the task, or it has unfinished children. */
  force?: boolean;
}

export interface Transitioned {
  task: Task;
  /** What could not start before, and now can. */
  madeReady: Task[];
  /** The projects that closed because this was their last task. */
  closed: Task[];
}

export interface Moved extends Transitioned {
  /** Where the task's work went, if accepting it landed any. */
  landed?: { target: string; commit: string };
}

export interface ArchiveOptions {
  /** Only tasks that finished at least this long ago. */
  olderThanMs?: number;
  dryRun?: boolean;
}

/** Two clones changed one task's status, each unknown to the other. */
export interface Disagreement {
  id: string;
  /** As the task's history now tells it. */
  message: string;
}

export interface SyncResult {
  /** Null when the repository has none: the state is then saved to the local branch alone. */
  remote: string | null;
  /** How many tasks had news from elsewhere, and how many had news from here. */
  received: number;
  sent: number;
  disagreements: Disagreement[];
}
