import type { Attempt } from "../../../model/attempt.ts";
import type { Proposal } from "../../../model/delivery.ts";
import type { TaskGraph } from "../../../model/graph/graph.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { openAttempts, updateAttempt } from "../../../platform/store/attempts.ts";
import type { Target } from "../../landing/target.ts";

/** Checked work in this scope that `--push` could not put on the base. It is to go by a pull request instead. */
export function refusedPushes({ db }: Workspace, graph: TaskGraph, base: string): Attempt[] {
  return openAttempts(db).filter(
    ({ task, state, route, target }) =>
      route?.way === "push" &&
      target === base &&
      (state.name === "held" || state.name === "parked") &&
      graph.nodes.get(task)?.task.external === false,
  );
}

export function reroute({ db }: Workspace, { id }: Attempt, { name, route }: Target, proposal?: Proposal): void {
  db.transaction(() => {
    updateAttempt(db, id, { route: null });
    updateAttempt(db, id, { target: name, route, proposal });
  });
}
