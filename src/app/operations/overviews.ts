import { NATIVE } from "../../model/attempt.ts";
import { buildGraph } from "../../model/graph/graph.ts";
import { gistOf } from "../../model/key-lines.ts";
import type { TaskTree } from "../../model/tracker.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { readData } from "../../platform/store/state.ts";
import { selectRows } from "../../platform/store/task-lists.ts";
import { findTask } from "../../tracking/tasks/freshness.ts";
import { isAwaitingMerge } from "../../tracking/tasks/lifecycle.ts";
import { evidenceFor } from "../../tracking/tasks/read.ts";
import { stateOf } from "../../tracking/tasks/status-change.ts";
import { parseSource } from "../../tracking/trackers/source.ts";
import { withTitlesShown } from "../../tracking/trackers/tree.ts";
import { overview } from "../queries/overview.ts";
import { EVERYONE, operation, perform } from "./operation.ts";
import { requireOwnStore } from "./permissions.ts";

export const status = operation({
  name: "status",
  callers: EVERYONE,
  input: () => ({}),
  run: ({ workspace }) => overview(workspace),
});

/** One task with all under it and their blockers, or the whole backlog. */
export const tree = operation({
  name: "tree",
  callers: EVERYONE,
  input: (z) => ({ root: z.string().optional(), from: z.string().optional() }),
  async run(context, { root: reference, from }) {
    requireOwnStore(context, from);
    const { openTracker } = await import("../../tracking/trackers/open.ts");
    const { treeOnCheckout } = await import("../../tracking/trackers/follower.ts");
    const source = await openTracker(context.workspace, from, reference);
    return withTitlesShown(await treeOnCheckout(context.workspace, source));
  },
});

/** The tree in which to explain a task, with the words that each blocked or failed task was given. */
export const why = operation({
  name: "why",
  callers: EVERYONE,
  input: (z) => ({ id: z.string(), from: z.string().optional() }),
  async run(
    context,
    { id, from },
  ): Promise<{ id: string; tree: TaskTree; reasons: [id: string, reason: string | null][] }> {
    const { workspace } = context;

    const isInArea = from !== undefined && from !== NATIVE && parseSource(from).area !== undefined;
    const whole = await perform(context, tree, { from, root: isInArea ? id : undefined });
    if (from !== undefined) {
      const { findIn } = await import("../../tracking/trackers/listing.ts");
      return { id: findIn(buildGraph(whole), from, id), tree: whole, reasons: [] };
    }
    const stuck = whole.tasks.filter(
      ({ id, status }) =>
        status === "blocked" || status === "failed" || (status === "review" && isAwaitingMerge(workspace, id)),
    );
    return {
      id: findTask(workspace, id),
      tree: whole,
      reasons: stuck.map(({ id }) => [id, reasonFor(workspace, id)]),
    };
  },
});

/** Every task's id and title, as the index has them, for completing a command line. */
export const titles = operation({
  name: "titles",
  callers: EVERYONE,
  input: () => ({}),
  run({ workspace: { db, folder } }) {
    folder.noticeChanges();
    return selectRows(db, {});
  },
});

function reasonFor(workspace: Workspace, id: string): string | null {
  if (isAwaitingMerge(workspace, id))
    return `${readData(workspace.db, id).pullRequest || "Its pull request"} has yet to be merged.`;
  const { resolution } = stateOf(workspace.db, id);
  const evidence = evidenceFor(workspace, { id, resolution });
  return evidence ? [resolution, ...gistOf(evidence)].join("\n") : resolution;
}
