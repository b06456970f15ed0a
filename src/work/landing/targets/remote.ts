import type { DeliveryRoute } from "../../../model/delivery.ts";
import { CoppiceError, hasCode, messageOf } from "../../../model/errors.ts";
import { oneLine } from "../../../model/text.ts";
import { isAncestor } from "../../../platform/git/plumbing.ts";
import { Remote } from "../../../platform/git/remote.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import type { Sandbox } from "../../../platform/sandbox/sandbox.ts";
import { type Advance, Target } from "../target.ts";

const PUSH_WORDS = {
  refused: "was refused",
  hook: "was refused by your pre-push hook",
  outrun: "failed",
  failed: "failed",
};

/** A remote's branch. Landing is a push, and the user's own branch of that name is left alone. */
export class RemoteTarget extends Target {
  readonly remote: Remote;
  /** Why the remote would not take the last push, and so will take no other. */
  refusal: string | undefined;

  constructor(workspace: Workspace, name: string, route: Extract<DeliveryRoute, { remote: string }>) {
    const remote = new Remote(workspace.root, route.remote);
    super(workspace, name, remote.copyOf(name), route);
    this.remote = remote;
  }

  override async refresh(): Promise<void> {
    if (await this.remote.fetch(this.name)) return;
    throw new CoppiceError(
      "not_found",
      `${this.remote.name} has no branch ${this.name}. Push it, or name another with --into.`,
    );
  }

  async advance(_: Sandbox, from: string, to: string): Promise<Advance> {
    const { advance, refusal, isByHook } = await pushBranch(this.workspace.root, this.remote, this.name, from, to);
    if (advance === "landed") this.ownMoves.set(to, from);
    const advice = isByHook
      ? "Finished work is kept. Run again once that hook allows the push."
      : `If ${this.name} takes only pull requests, run again with --pr-per-task or --pr. Finished work is kept, and goes that way.`;
    this.refusal = refusal && `${refusal}\n${advice}`;
    return this.refusal ? { obstacle: this.refusal } : advance;
  }
}

/** Moves a remote's branch from exactly `from`, or with none makes it. */
export async function pushBranch(
  root: string,
  remote: Remote,
  branch: string,
  from: string | undefined,
  to: string,
): Promise<{ advance: Advance; refusal?: string; isByHook?: boolean }> {
  try {
    // A push onto a branch that has been set back would succeed, and bring back what was taken off it.
    if ((await remote.fetch(branch)) !== from) return { advance: "moved" };
    const pushed = await remote.push(to, `refs/heads/${branch}`, remote.copyOf(branch));
    if (pushed.outcome === "pushed") return { advance: "landed" };
    // Go by where the branch is, not by how git ended: the connection may have dropped after it moved.
    const now = await remote.fetch(branch);
    if (now !== from) return { advance: now && (await isAncestor(root, to, now)) ? "landed" : "moved" };
    const obstacle = `the push to ${branch} on ${remote.name} ${PUSH_WORDS[pushed.outcome]}: ${oneLine(pushed.said)}`;
    const isByHook = pushed.outcome === "hook";
    return {
      advance: { obstacle },
      ...((isByHook || pushed.outcome === "refused") && { refusal: obstacle, isByHook }),
    };
  } catch (error) {
    if (!hasCode(error, "unavailable")) throw error;
    return { advance: { obstacle: oneLine(messageOf(error)) } };
  }
}
