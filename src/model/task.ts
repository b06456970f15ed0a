import type { Absence } from "./absence.ts";
import type { Anchor } from "./anchor.ts";

export const STATUSES = ["open", "in_progress", "review", "done", "blocked", "failed", "cancelled"] as const;
export type Status = (typeof STATUSES)[number];

/** A status, with `open` told apart into what can start and what cannot. */
export const STANDINGS = [
  "waiting",
  "ready",
  "in_progress",
  "review",
  "blocked",
  "failed",
  "done",
  "cancelled",
] as const;
export type Standing = (typeof STANDINGS)[number];

export const KINDS = ["task", "bug", "feature", "chore", "project", "draft"] as const;
export type Kind = (typeof KINDS)[number];

export const DEFAULT_PRIORITY = 2;

export function isFinished(status: Status): boolean {
  return status === "done" || status === "cancelled";
}

/** Where an imported task came from. An item has `id`; a project made only to group items has `group`. */
export interface Source {
  format: string;
  id?: string;
  group?: string;
  /** Tells apart two plans or backlogs that use the same ids. */
  origin?: string;
  /** Tells apart plans that have stood at one origin, from "2" on. */
  edition?: string;
}

/** What a task file says. */
export interface TaskContent {
  title: string;
  description: string;
  kind: Kind;
  /** From 0 (urgent) to 4. */
  priority: number;
  labels: string[];
  parent: string | null;
  dependsOn: string[];
  anchors: Anchor[];
  source: Source | null;
  /** Milliseconds since the epoch. */
  createdAt: number;
  /** Front matter that Coppice gives no meaning to, and keeps. */
  fields: Record<string, unknown>;
}

/** A task as lists show it. Times are ISO 8601, in UTC. */
export interface Task {
  id: string;
  title: string;
  kind: Kind;
  status: Status;
  priority: number;
  labels: string[];
  parent: string | null;
  dependsOn: string[];
  assignee: string | null;
  /** Relative to the project's root; null for a task in another tracker. */
  file: string | null;
  source: Source | null;
  createdAt: string;
  updatedAt: string;
}

export interface Note {
  text: string;
  author: string;
  at: string;
}

export interface HistoryEntry {
  at: string;
  actor: string;
  /** A verb of the lifecycle, or `create`, `edit`, `import` and the like. */
  event: string;
  /** Both are null unless the status changed. */
  from: Status | null;
  to: Status | null;
  message: string | null;
}

/** Everything known about a task that may leave this machine: what `export` writes. */
export interface TaskDetail extends Task {
  description: string;
  anchors: Anchor[];
  /** Why it has its present status: the resolution, the feedback or the reason for a block. */
  resolution: string | null;
  leaseUntil: string | null;
  fields: Record<string, unknown>;
  data: Record<string, string>;
  notes: Note[];
  history: HistoryEntry[];
}

/** A task as `show` prints it. */
export interface ShownTask extends TaskDetail {
  /** What lies behind a status that a run here gave it, such as the end of a failed check's output. */
  evidence?: string;
  /** It is done, but its work is not on the branch that is checked out. */
  absent?: Absence;
}

export function isoTime(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace(".000Z", "Z");
}

/** What a task has where nothing is said, be it read from a file or imported. */
export function defaultContent(): Omit<TaskContent, "title" | "source" | "createdAt"> {
  return {
    description: "",
    kind: "task",
    priority: DEFAULT_PRIORITY,
    labels: [],
    parent: null,
    dependsOn: [],
    anchors: [],
    fields: {},
  };
}
