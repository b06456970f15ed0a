import type { Attempt } from "../../model/attempt.ts";
import type { DeliveryRoute } from "../../model/delivery.ts";
import { CoppiceError } from "../../model/errors.ts";
import type { BranchTip } from "../../platform/git/branch.ts";
import { tryGit } from "../../platform/git/git.ts";
import { isAncestor } from "../../platform/git/plumbing.ts";
import { resolveRef } from "../../platform/git/repository.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import type { Sandbox } from "../../platform/sandbox/sandbox.ts";
import { ATTEMPT_TRAILER, TASK_TRAILER } from "./message.ts";

/** `moved`: the branch is no longer where the work was checked on. */
export type Advance = "landed" | "moved" | { obstacle: string };

/** The branch that work lands on. `targets/` has each kind. */
export abstract class Target {
  readonly name: string;
  /** In this clone, the ref of what work is put on top of. */
  readonly ref: string;
  readonly route: DeliveryRoute | undefined;
  /** What this process has landed here, which need not be read from git's log again. */
  readonly ownCommits = new Set<string>();
  /** Each tip to which this process has moved it, with the one before. */
  protected readonly ownMoves = new Map<string, string>();
  protected readonly workspace: Workspace;

  constructor(workspace: Workspace, name: string, ref: string, route: DeliveryRoute | undefined) {
    this.workspace = workspace;
    this.name = name;
    this.ref = ref;
    this.route = route;
  }

  /** Moves the branch from exactly `from` to `to`, or leaves everything as it was. */
  abstract advance(sandbox: Sandbox, from: string, to: string): Promise<Advance>;

  /** What would keep a change to these paths from landing now, as far as can be told without trying. */
  async obstacleTo(_paths: string[]): Promise<string | undefined> {
    return undefined;
  }

  /** Brings this clone's copy up to date, if the branch is elsewhere. */
  async refresh(): Promise<void> {}

  async tip(): Promise<string> {
    const tip = (await this.branch())?.tip;
    if (tip) return tip;
    throw new CoppiceError("git", `The branch ${this.name} is gone. Restore it, or name another with --into.`);
  }

  /** Undefined until it has been made. */
  async branch(): Promise<BranchTip | undefined> {
    const tip = await resolveRef(this.workspace.repository, this.ref);
    return tip === undefined ? undefined : { name: this.name, ref: this.ref, tip };
  }

  contains(commit: string): Promise<boolean> {
    return isAncestor(this.workspace.root, commit, this.ref);
  }

  /** Whether nothing but this process's landings led from the one commit to the other. */
  isOwnAdvance(from: string, to: string): boolean {
    let at: string | undefined = to;
    while (at !== undefined && at !== from) at = this.ownMoves.get(at);
    return at !== undefined;
  }

  /** The commit that this attempt landed as, if it did. */
  landingOf({ id, base }: Attempt): Promise<string | undefined> {
    return this.findTrailer(this.ref, base, [`${ATTEMPT_TRAILER}: ${id}`]);
  }

  /** Whether the attempt's work can no longer land, since someone else has done one of its tasks. */
  async isForestalled({ tasks, claimedOn, base }: Attempt): Promise<boolean> {
    const since = claimedOn ?? base;
    if (since === undefined || this.isOwnAdvance(since, await this.tip())) return false;
    return (
      (await this.findTrailer(
        this.ref,
        since,
        tasks.map((id) => `${TASK_TRAILER}: ${id}`),
      )) !== undefined
    );
  }

  protected async findTrailer(ref: string, since: string | undefined, trailers: string[]): Promise<string | undefined> {
    const patterns = trailers.map((trailer) => `--grep=^ *${trailer.replace(/[.*[\\^$]/g, "\\$&")}$`);
    const range = since === undefined ? [ref] : [ref, `^${since}`];
    return (
      (await tryGit(this.workspace.root, ["rev-list", "-1", "--basic-regexp", ...patterns, ...range, "--"])).stdout ||
      undefined
    );
  }
}
