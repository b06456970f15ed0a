import { CoppiceError } from "../../model/errors.ts";
import { buildGraph } from "../../model/graph/graph.ts";
import type { RunSummary } from "../../model/run-summary.ts";
import { git } from "../../platform/git/git.ts";
import { retry } from "../../platform/process/retry.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { connectToGitHub } from "../../tracking/trackers/github/connect.ts";
import { PullRequests } from "../../tracking/trackers/github/pull-requests.ts";
import { type OpenTracker, openTracker } from "../../tracking/trackers/open.ts";
import { forPullRequest } from "../../tracking/trackers/source.ts";
import { ATTEMPT_TRAILER, TASK_TRAILER } from "../landing/message.ts";
import { chooseTarget } from "../landing/preflight.ts";
import { throughOutage } from "../run/patient-tracker.ts";
import { type RunOptions, runTasks } from "../run/start.ts";
import { type BranchRoute, type Forge, isMerged, prepareBranch } from "./branch.ts";
import { titleFor, withSection } from "./description.ts";
import { Remote } from "./remote.ts";

/** A run that lands on a branch of its own, and then opens that branch's pull request or brings it up to date. */
export async function runForPullRequest(workspace: Workspace, options: RunOptions): Promise<RunSummary> {
  const { into, signal } = options;
  const { warn, repository } = workspace;
  const { checkout } = repository;
  const { backoff } = requireSettings(workspace.root);
  if (into !== undefined) await chooseTarget(workspace, into);
  const source = await openTracker(workspace, options.from, options.root, signal);
  const remote = await Remote.choose(checkout, source.root);
  const client = await connectToGitHub({ backoffMs: backoff, signal, warn });
  const forge = { checkout, remote, pulls: new PullRequests(client, remote.repository) };
  const route = await prepareBranch(forge, source.root, into);
  const { branch, base, defaultBranch } = route;
  if (base !== defaultBranch && source.root?.startsWith("github:")) {
    warn(`The pull request goes to ${base}, and GitHub closes its issues only on a merge into ${defaultBranch}.`);
  }

  const summary = await runTasks(workspace, { ...options, from: forPullRequest(source.source), into: branch });
  if (signal.aborted) return { ...summary, pullRequest: null };
  try {
    const pullRequest = await retry(() => deliver(forge, route, source), throughOutage(backoff / 10, signal));
    return { ...summary, pullRequest };
  } catch (error) {
    if (!(error instanceof CoppiceError)) throw error;
    const message = `The work is on ${branch}, but not yet in a pull request; run again to deliver it. ${error.message}`;
    throw new CoppiceError(error.code, message);
  }
}

/** It looks before it writes, so it can be done again after a failure at any step. */
async function deliver(
  forge: Forge,
  route: BranchRoute,
  { tracker, root }: OpenTracker,
): Promise<RunSummary["pullRequest"]> {
  const { branch, base } = route;
  const record = await forge.pulls.of(branch);
  const landed = await tasksLanded(forge, route);
  if (!landed || (await isMerged(forge, branch, record))) return null;
  await forge.remote.push(branch);

  const graph = buildGraph(await tracker.getTaskTree(root));
  const { repositoryId, open } = record;
  const body = withSection(open?.body ?? "", graph, landed);
  if (open && open.body !== body) await forge.pulls.describe(open, body);
  const { number, url } =
    open ??
    (await forge.pulls.create({ repositoryId, headRefName: branch, baseRefName: base, title: titleFor(graph), body }));
  return { number, url };
}

/** The tasks that the branch finishes and its base does not. Undefined if no run has landed anything there. */
async function tasksLanded(
  { checkout, remote }: Forge,
  { branch, base }: BranchRoute,
): Promise<Set<string> | undefined> {
  const baseRef = await remote.fetch(base);
  if (!baseRef) throw new CoppiceError("not_found", `${remote.name} has no branch ${base}.`);
  const trailers = (key: string) =>
    git(checkout, [
      "rev-list",
      `--format=%(trailers:key=${key},valueonly)`,
      "--no-commit-header",
      `${baseRef}..refs/heads/${branch}`,
      "--",
    ]);
  const [attempts, tasks] = await Promise.all([trailers(ATTEMPT_TRAILER), trailers(TASK_TRAILER)]);
  return attempts.trim() ? new Set(tasks.split("\n")) : undefined;
}
