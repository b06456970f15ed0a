import { CoppiceError } from "../../../model/errors.ts";
import { buildGraph, type TaskGraph } from "../../../model/graph/graph.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { RunSummary } from "../../../model/run-summary.ts";
import type { TaskBrief, TaskTree, TreeTask } from "../../../model/tracker.ts";
import { git, splitNul } from "../../../platform/git/git.ts";
import { retry } from "../../../platform/process/retry.ts";
import { requireSettings } from "../../../platform/project/settings.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { knownPullRequests, savePullRequest } from "../../../platform/store/pull-requests.ts";
import { chosenTree } from "../../../tracking/trackers/choice.ts";
import { PullRequestReader } from "../../../tracking/trackers/github/pull-request-reader.ts";
import type { OpenTracker } from "../../../tracking/trackers/open.ts";
import type { LiveGraph } from "../../attempts/live-graph.ts";
import type { Run } from "../../attempts/run.ts";
import { ATTEMPT_TRAILER, TASK_TRAILER } from "../../landing/message.ts";
import { chooseTarget, createTarget } from "../../landing/preflight.ts";
import { LocalTarget } from "../../landing/targets/local.ts";
import { type Delivery, NO_DELIVERY } from "../../run/delivery.ts";
import { throughOutage } from "../../run/patient-tracker.ts";
import { openChosen } from "../../run/source.ts";
import { type RunOptions, runTasks } from "../../run/start.ts";
import { settleEnded } from "../pull-requests/endings.ts";
import { type Forge, openForge } from "../pull-requests/forge.ts";
import { refusedPushes, reroute } from "../pull-requests/reroute.ts";
import { asIfMerged, viewOfBranch } from "./as-if-merged.ts";
import { type BranchRoute, isMerged, prepareBranch } from "./branch.ts";
import { titleFor, withSection } from "./description.ts";

/** A run that lands on a branch of its own, and then opens that branch's pull request or brings it up to date. */
export async function runForPullRequest(workspace: Workspace, options: RunOptions): Promise<RunSummary> {
  const { into, signal } = options;
  const { backoff } = requireSettings(workspace.root);
  if (into !== undefined) await chooseTarget(workspace, into);
  const chosen = await readChosen(workspace, options);
  const { source } = chosen;
  const forge = await openForge(workspace, source.root ?? source.source, options);
  await settleEarlier(workspace, forge, chosen);
  const route = await prepareBranch(workspace, forge, source.root, into);
  const { branch, base, defaultBranch } = route;
  if (base !== defaultBranch && source.source.startsWith("github:")) {
    workspace.warn(
      `The pull request goes to ${base}, and GitHub closes its issues only on a merge into ${defaultBranch}. The next run will.`,
    );
  }

  await chooseTarget(workspace, branch);
  const target = new LocalTarget(workspace, branch, { way: "run_pull_request", base });
  await createTarget(workspace, target, forge.remote.copyOf(base));
  const landed = (await tasksLanded(workspace, forge, route)) ?? new Map();
  await adoptLanded(chosen, route, landed);
  const view = viewOfBranch(workspace, branch, new Set(landed.keys()));
  async function open(_: Run, graph: LiveGraph): Promise<Delivery> {
    for (const attempt of refusedPushes(workspace, await graph.fresh(), base)) reroute(workspace, attempt, target);
    return NO_DELIVERY;
  }
  const summary = await runTasks(workspace, { ...options, delivery: { target, view, open } });
  if (signal.aborted) return { ...summary, pullRequest: null };
  try {
    const pullRequest = await retry(
      async () => deliver(workspace, forge, route, await readChosen(workspace, options)),
      throughOutage(backoff / 10, signal),
    );
    return { ...summary, pullRequest };
  } catch (error) {
    if (!(error instanceof CoppiceError)) throw error;
    const message = `The work is on ${branch}, but not yet in a pull request; run again to deliver it. ${error.message}`;
    throw new CoppiceError(error.code, message);
  }
}

interface Reading {
  source: OpenTracker;
  tree: TaskTree;
}

/** Through a tracker of its own, since a hosted one would answer from its last copy. */
async function readChosen(workspace: Workspace, options: RunOptions): Promise<Reading> {
  const { source, choice } = await openChosen(workspace, options, options.signal);
  return { source, tree: await chosenTree((root) => source.tracker.getTaskTree(root), choice)() };
}

/** A task in review may be in a pull request that another clone opened, and that has been merged or closed since. */
async function settleEarlier(
  workspace: Workspace,
  { client }: Forge,
  { source: { tracker }, tree }: Reading,
): Promise<void> {
  const known = new Set(knownPullRequests(workspace.db).flatMap(({ tasks }) => tasks));
  const briefs: TaskBrief[] = [];
  for (const { id, status } of childrenFirst(buildGraph(tree)))
    if (status === "review" && !known.has(id)) briefs.push(await tracker.getTask(id));
  const waiting = briefs.filter(({ data }) => data.base && data.pullRequest);
  for (const [url = "", tasks] of groupBy(waiting, ({ data }) => data.pullRequest)) {
    const pull = await new PullRequestReader(client).read(url);
    if (pull.state !== "OPEN")
      await settleEnded(
        workspace,
        tracker,
        tasks.map(({ id }) => id),
        pull,
      );
  }
}

/** In another clone than the one that landed them, tasks on the branch may still be open. They too wait for the merge. */
async function adoptLanded(
  { source: { tracker }, tree }: Reading,
  { branch, base }: BranchRoute,
  landed: Map<string, string>,
): Promise<void> {
  for (const { id, status } of tree.tasks) {
    const commit = landed.get(id);
    if (status !== "open" || !commit || (await tracker.getTask(id)).data.commit === commit) continue;
    await tracker.setTaskStatus(id, "review");
    await tracker.setTaskData(id, { commit, branch, base });
  }
}

/** It looks before it writes, so it can be done again after a failure at any step. */
async function deliver(
  workspace: Workspace,
  forge: Forge,
  route: BranchRoute,
  { source: { tracker, source }, tree: actual }: Reading,
): Promise<RunSummary["pullRequest"]> {
  const { branch, base } = route;
  const { pulls, remote } = forge;
  const record = await pulls.of(branch);
  if (!(await remote.fetch(base))) throw new CoppiceError("not_found", `${remote.name} has no branch ${base}.`);
  const landed = await tasksLanded(workspace, forge, route);
  if (!landed || (await isMerged(workspace, branch, record))) return null;
  const tip = await git(workspace.root, ["rev-parse", `refs/heads/${branch}`]);
  const pushed = await remote.push(tip, `refs/heads/${branch}`, remote.copyOf(branch));
  if (pushed.outcome !== "pushed")
    throw new CoppiceError(
      pushed.outcome === "failed" ? "unavailable" : "git",
      `git push ${remote.name} failed: ${pushed.said}`,
    );

  const carried = childrenFirst(buildGraph(actual)).filter(
    ({ id, status }) => landed.has(id) && (status === "review" || status === "done"),
  );
  const { tree, finished } = asIfMerged(
    actual,
    carried.map(({ id }) => id),
  );
  const graph = buildGraph(tree);
  const { open } = record;
  const body = withSection(open?.body ?? "", graph, finished);
  if (open && open.body !== body) await pulls.describe(open, body);
  const { number, url, title } = open ?? (await pulls.create(record, { branch, base, title: titleFor(graph), body }));

  const earlier = knownPullRequests(workspace.db).find((pull) => pull.url === url);
  const added = carried
    .filter(({ id, status }) => status === "review" && !earlier?.tasks.includes(id))
    .map(({ id }) => id);
  for (const id of added) await tracker.setTaskData(id, { pullRequest: url });
  const tasks = [...(earlier?.tasks ?? []), ...added];
  savePullRequest(workspace.db, { number, url, title, tasks, source, standing: earlier?.standing ?? "mergeable" });
  return { number, url };
}

function childrenFirst({ nodes }: TaskGraph): TreeTask[] {
  return [...nodes.values()].sort((a, b) => b.depth - a.depth).map(({ task }) => task);
}

/** The commit of each task that the branch finishes and its base does not. Undefined if no run has landed anything there. */
async function tasksLanded(
  { root }: Workspace,
  { remote }: Forge,
  { branch, base }: BranchRoute,
): Promise<Map<string, string> | undefined> {
  const format = `--format=%H%x00%(trailers:key=${TASK_TRAILER},valueonly,separator=%x00)`;
  const range = `${remote.copyOf(base)}..refs/heads/${branch}`;
  const listed = await git(root, [
    "rev-list",
    "--reverse",
    "--no-commit-header",
    format,
    `--grep=^${ATTEMPT_TRAILER}: `,
    range,
    "--",
  ]);
  const commits = listed.split("\n").map(splitNul);
  return listed
    ? new Map(commits.flatMap(([commit = "", ...tasks]) => tasks.map((task) => [task, commit])))
    : undefined;
}
