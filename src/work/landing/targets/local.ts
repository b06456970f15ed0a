import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { DeliveryRoute } from "../../../model/delivery.ts";
import type { Landing } from "../../../model/run.ts";
import { oneLine } from "../../../model/text.ts";
import { git, splitNul } from "../../../platform/git/git.ts";
import { type ChangedPath, changesBetween } from "../../../platform/git/plumbing.ts";
import { listCheckouts } from "../../../platform/git/user-checkouts.ts";
import { agentEnvironment } from "../../../platform/process/environment.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import type { Sandbox } from "../../../platform/sandbox/sandbox.ts";
import { forgetLanding, recordLanding } from "../../../platform/store/runs.ts";
import { statIn } from "../../../platform/worktrees/file-stats.ts";
import { backUp, dropBackups, removeLandingLocks, restoreCheckout } from "../repair.ts";
import { type Advance, Target } from "../target.ts";

/** Without these flags git overwrites ignored files, and may stash the user's changes. */
const FAST_FORWARD =
  '-c maintenance.auto=false merge --quiet --ff-only --no-overwrite-ignore --no-autostash --no-verify-signatures --no-squash "$TO"';

const COMPARE_AND_SWAP = 'update-ref -m "$GIT_REFLOG_ACTION" "$REF" "$TO" "$FROM"';

const OPERATIONS = {
  "rebase-merge": "a rebase",
  "rebase-apply": "a rebase",
  MERGE_HEAD: "a merge",
  CHERRY_PICK_HEAD: "a cherry-pick",
  REVERT_HEAD: "a revert",
  BISECT_START: "a bisect",
  "index.lock": "another git command",
};

/** These name the branch that a rebase or bisect will return to. Meanwhile it looks as if nobody has it. */
const RETURN_FILES = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"];

const LOCK_WAIT_MS = 120_000;

/** A branch of this clone. The user may be working on it all the while. */
export class LocalTarget extends Target {
  constructor(workspace: Workspace, name: string, route?: DeliveryRoute) {
    super(workspace, name, `refs/heads/${name}`, route);
  }

  async advance(sandbox: Sandbox, from: string, to: string): Promise<Advance> {
    const { supervisor } = sandbox;
    const { db } = this.workspace;
    const landing: Landing = { target: this.name, run: supervisor.id, from, to, startedAt: Date.now() };
    for (const deadline = Date.now() + LOCK_WAIT_MS; !recordLanding(db, landing); await sleep(25)) {
      if (Date.now() > deadline) return { obstacle: `another run is landing on ${this.name}` };
    }
    try {
      const [tip, { checkout, obstacle }, changes] = await Promise.all([
        this.tip(),
        this.#use(),
        changesBetween(this.workspace.root, from, to),
      ]);
      if (tip !== from) return "moved";
      if (obstacle) return { obstacle };
      const problem = checkout
        ? await this.#fastForward(sandbox, { ...landing, checkout }, changes)
        : await this.#move(sandbox, landing);
      // Go by where the branch is, not by how git ended: a hook may fail after it has moved.
      const now = await this.tip();
      if (now === to) this.ownMoves.set(to, from);
      if (now === to || (now !== from && (await this.contains(to)))) return "landed";
      return now === from ? { obstacle: problem || `git did not move ${this.name}` } : "moved";
    } finally {
      forgetLanding(db, landing);
    }
  }

  override async obstacleTo(paths: string[]): Promise<string | undefined> {
    const { checkout, obstacle } = await this.#use();
    if (obstacle || !checkout || paths.length === 0) return obstacle;
    const status = [
      "--literal-pathspecs",
      "status",
      "--porcelain",
      "-z",
      "--no-renames",
      "--ignored",
      "--untracked-files=all",
    ];
    const inTheWay = splitNul(await git(checkout, [...status, "--", ...paths.slice(0, 500)])).map((entry) =>
      entry.slice(3),
    );
    return inTheWay.length > 0 ? `it would overwrite ${inTheWay.slice(0, 5).join(", ")} in ${checkout}` : undefined;
  }

  /** Returns what went wrong, in which case the checkout is as it was. */
  async #fastForward(
    sandbox: Sandbox,
    landing: Landing & { checkout: string },
    changes: ChangedPath[],
  ): Promise<string> {
    const { supervisor } = sandbox;
    const { checkout } = landing;
    const existing = changes.filter(({ kind, isSubmodule }) => kind !== "added" && !isSubmodule);
    const absent = existing.filter(({ path }) => !statIn(checkout, path));
    // Git takes a file that the user has deleted for one that it is free to write.
    const deleted = absent.length > 0 ? splitNul(await git(checkout, ["ls-files", "-z", "--deleted"])) : [];
    const undone = absent.find(({ path, kind }) => kind === "modified" && deleted.includes(path));
    if (undone) return `it would bring back ${undone.path}, which is deleted in ${checkout}`;

    const whole = { ...landing, absent: absent.map(({ path }) => path), startedAt: Date.now() };
    recordLanding(this.workspace.db, whole);
    backUp(
      supervisor,
      checkout,
      existing.map(({ path }) => path),
    );
    try {
      const problem = await this.#move(sandbox, whole);
      if (problem) await restoreCheckout(supervisor, whole);
      return problem;
    } finally {
      dropBackups(supervisor);
    }
  }

  /** In a recorded group of its own, where Ctrl-C cannot stop it half-way. Returns what went wrong. */
  async #move({ supervisor, isOn }: Sandbox, landing: Landing): Promise<string> {
    const { checkout, from, to } = landing;
    // A hook that installs or builds after a merge would run the new code outside the sandbox.
    const hooks = isOn ? "-c core.hooksPath=/dev/null " : "";
    const request = {
      command: `exec git ${hooks}${checkout ? FAST_FORWARD : COMPARE_AND_SWAP}`,
      cwd: checkout ?? this.workspace.root,
      env: agentEnvironment({ REF: this.ref, FROM: from, TO: to, GIT_REFLOG_ACTION: "coppice: land" }),
      signal: new AbortController().signal,
      totalMs: LOCK_WAIT_MS,
    };
    const { status, output, reason } = await supervisor.runShell(request, "landing");
    if (status === null || status > 128) removeLandingLocks(this.workspace.repository, landing);
    return status === 0 ? "" : `git will not update ${checkout ?? this.name}: ${oneLine(output.trim()) || reason}`;
  }

  async #use(): Promise<{ checkout?: string; obstacle?: string }> {
    const { repository, root } = this.workspace;
    for (const { path, gitDir, branch } of await listCheckouts(repository, [root])) {
      if (branch !== this.ref && !this.#returnsHere(gitDir)) continue;
      if (path === undefined)
        return {
          obstacle: `${this.name} is checked out in a folder that git does not name. Accept the task from there`,
        };
      const operation = Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitDir, file)));
      return { checkout: path, obstacle: operation && `${operation[1]} is under way in ${path}` };
    }
    return {};
  }

  #returnsHere(gitDir: string): boolean {
    const files = RETURN_FILES.map((file) => join(gitDir, file)).filter((file) => existsSync(file));
    return files.some((file) => [this.ref, this.name].includes(readFileSync(file, "utf8").trim()));
  }
}
