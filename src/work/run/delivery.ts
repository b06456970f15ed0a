import type { TaskGraph } from "../../model/graph/graph.ts";
import type { TaskGroup } from "../../model/graph/task-groups.ts";
import type { RunSummary } from "../../model/run-summary.ts";
import type { TaskTree } from "../../model/tracker.ts";
import type { Reserved } from "../attempts/claim.ts";
import type { LiveGraph } from "../attempts/live-graph.ts";
import type { Run } from "../attempts/run.ts";
import type { Target } from "../landing/target.ts";

/** A way for work to leave this clone. `work/delivery/` has each. */
export interface DeliveryPlan {
  target: Target;
  /** The tree as the run is to see it. While nothing has changed, it is the same object. */
  view?(tree: TaskTree): TaskTree;
  open(run: Run, graph: LiveGraph): Promise<Delivery>;
}

export interface Admission {
  admitted: TaskGroup[];
  /** Others are held back by something that is worth staying for. */
  isWaiting: boolean;
}

/** What a run's loop asks of it. */
export interface Delivery {
  /** At each step, before anything starts. Returns whether it may have changed the tree or the target. */
  attend(graph: TaskGraph): Promise<boolean>;
  /** `taken` are the tasks that some run in this clone has. */
  admit(graph: TaskGraph, ready: TaskGroup[], taken: string[]): Admission;
  /** Before a claim. Gives what the attempt is to know, or undefined if it is not to start after all. */
  reserve(group: TaskGroup): Promise<Reserved | undefined>;
  /** Once the loop has ended, however it ended. */
  close(): Promise<void>;
  amend(summary: RunSummary, graph: TaskGraph): RunSummary;
}

/** For work that stays in this clone. */
export const NO_DELIVERY: Delivery = {
  attend: async () => false,
  admit: (_, ready) => ({ admitted: ready, isWaiting: false }),
  reserve: async () => ({}),
  async close() {},
  amend: (summary) => summary,
};
