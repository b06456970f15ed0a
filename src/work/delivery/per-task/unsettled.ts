import type { TaskGraph } from "../../../model/graph/graph.ts";
import type { TreeTask } from "../../../model/tracker.ts";
import { awaitedIn } from "../../../tracking/trackers/follower.ts";
import type { PullRequestReader } from "../../../tracking/trackers/github/pull-request-reader.ts";
import { findBrief } from "../../attempts/active-attempt.ts";
import type { Run } from "../../attempts/run.ts";
import { settleEnded } from "../pull-requests/endings.ts";

/** The finished tasks whose pull request may have ended unknown to any run, as when its merge closed the issue. */
export function maybeUnsettled(graph: TaskGraph): TreeTask[] {
  const awaited = awaitedIn(graph);
  return [...graph.nodes.values()]
    .map(({ task }) => task)
    .filter(({ id, status, isUnsettled }) => status === "done" && (isUnsettled || awaited.has(id)));
}

/** Records how its pull request ended. One in another repository is left, since its commits say nothing of this one. */
export async function settleFinished(
  run: Run,
  reader: PullRequestReader,
  repository: string,
  { id, isUnsettled, external }: TreeTask,
): Promise<void> {
  const { base, pullRequest: url } = (await findBrief(run, id))?.data ?? {};
  const takeLabelOff = async () => isUnsettled && (await run.tracker.setTaskStatus(id, "done"));
  if (!base && !external) await takeLabelOff();
  if (!base || !url?.toLowerCase().includes(`/${repository.toLowerCase()}/pull/`)) return;
  const pull = await reader.read(url);
  if (pull.state === "OPEN") return;
  await (pull.state === "MERGED" ? run.target.refresh() : takeLabelOff());
  for (const task of await settleEnded(run.workspace, run.tracker, [id], pull))
    run.emit({ type: "pull_request", task, url, news: pull.state === "MERGED" ? "merged" : "closed" });
}
