import { isPullRequestBranch } from "../../../model/delivery.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { git, tryGit } from "../../../platform/git/git.ts";
import { Remote } from "../../../platform/git/remote.ts";
import { requireSettings } from "../../../platform/project/settings.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { connectToGitHub } from "../../../tracking/trackers/github/connect.ts";
import { PullRequests } from "../../../tracking/trackers/github/pull-requests.ts";
import { repositoriesOf } from "../../../tracking/trackers/github/remotes.ts";
import type { GraphqlClient } from "../../../tracking/trackers/hosted/client.ts";
import type { RunOptions } from "../../run/start.ts";

/** A git remote that is a repository on GitHub. */
export interface HostedRemote {
  remote: Remote;
  /** As `owner/name`. */
  repository: string;
}

/** Where pull requests are opened. */
export interface Forge extends HostedRemote {
  client: GraphqlClient;
  pulls: PullRequests;
  /** Where their branches are pushed: the same remote, or a fork. */
  head: Remote;
}

/** The remote that is named, or has the root's issue, or else `origin`. Its own branches are its pull requests' heads. */
export async function openForge(
  workspace: Workspace,
  root: string | null,
  options: Pick<RunOptions, "remote" | "signal">,
): Promise<Forge> {
  const { remote, repository } = await chooseHosted(workspace.root, root, options.remote);
  const client = await gitHubClient(workspace, options.signal);
  return { remote, repository, client, pulls: new PullRequests(client, repository), head: remote };
}

/** The same, but where `origin` is a fork of another remote, pull requests go from the one to the other. */
export async function openForgeOrUpstream(
  workspace: Workspace,
  root: string | null,
  options: Pick<RunOptions, "remote" | "signal">,
): Promise<Forge> {
  const forge = await openForge(workspace, root, options);
  const { client } = forge;
  const all = await hostedRemotes(workspace.root);
  const pushDefault = (await tryGit(workspace.root, ["config", "remote.pushDefault"])).stdout;
  const own = all.find(({ remote }) => remote.name === (pushDefault || "origin"));
  const parent = own && all.length > 1 ? await new PullRequests(client, own.repository).parent() : undefined;
  const upstream = all.find(({ repository }) => repository.toLowerCase() === parent?.toLowerCase());
  const isForOwn = forge.remote.name === own?.remote.name;
  const staysInFork = isForOwn && (options.remote !== undefined || hasIssue(forge, root));
  if (!own || !upstream || staysInFork || !(isForOwn || forge.remote.name === upstream.remote.name)) return forge;
  return {
    ...upstream,
    client,
    pulls: new PullRequests(client, upstream.repository, own.repository),
    head: own.remote,
  };
}

export function gitHubClient({ root, warn }: Workspace, signal?: AbortSignal): Promise<GraphqlClient> {
  return connectToGitHub({ backoffMs: requireSettings(root).backoff, signal, warn });
}

/** The branch that is checked out if the remote has it, or else the default one. It has been fetched. */
export async function chooseBase(
  { repository }: Workspace,
  { remote }: Forge,
  defaultBranch: string,
  own?: string,
): Promise<string> {
  const current = await git(repository.checkout, ["branch", "--show-current"]);
  const mayBeBase = current !== "" && current !== own && !isPullRequestBranch(current);
  if (mayBeBase && (await remote.fetch(current))) return current;
  await remote.fetch(defaultBranch);
  return defaultBranch;
}

async function chooseHosted(cwd: string, root: string | null, named: string | undefined): Promise<HostedRemote> {
  const all = await hostedRemotes(cwd);
  const called = (name: string) => all.find(({ remote }) => remote.name === name);
  const chosen =
    named === undefined ? (all.find((each) => hasIssue(each, root)) ?? called("origin") ?? all[0]) : called(named);
  if (chosen) return chosen;
  throw new CoppiceError(
    "refused",
    `A pull request needs a remote on GitHub. Add one with "git remote add ${named ?? "origin"} URL".`,
  );
}

async function hostedRemotes(cwd: string): Promise<HostedRemote[]> {
  return [...(await repositoriesOf(cwd))].map(([name, repository]) => ({ remote: new Remote(cwd, name), repository }));
}

/** `root` may also be a source that names a whole repository. */
function hasIssue({ repository }: HostedRemote, root: string | null): boolean {
  return /^github:([\w.-]+\/[\w.-]+)/.exec(root ?? "")?.[1]?.toLowerCase() === repository.toLowerCase();
}
