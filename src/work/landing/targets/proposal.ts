import type { Attempt } from "../../../model/attempt.ts";
import type { Proposal } from "../../../model/delivery.ts";
import { git } from "../../../platform/git/git.ts";
import { Remote } from "../../../platform/git/remote.ts";
import { resolveRef } from "../../../platform/git/repository.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import type { Sandbox } from "../../../platform/sandbox/sandbox.ts";
import { ATTEMPT_TRAILER, answerTrailers } from "../message.ts";
import { wantsSignatures } from "../signing.ts";
import { type Advance, Target } from "../target.ts";
import { pushBranch, type RemoteTarget } from "./remote.ts";

/**
 * The branch of one task's pull request. Its first commit is made on the base, and a fix on the branch itself. When the
 * base is to be merged in, the whole change is checked on the base, and that tree is pushed as a merge of the two.
 */
export class ProposalTarget extends Target {
  readonly #attempt: string;
  readonly #proposal: Proposal;
  readonly #base: RemoteTarget;
  readonly #head: Remote;

  constructor(workspace: Workspace, base: RemoteTarget, headRemote: string, attempt: string, proposal: Proposal) {
    const head = new Remote(workspace.root, headRemote);
    const { branch, round } = proposal;
    super(workspace, base.name, round && !round.whole ? head.copyOf(branch) : base.ref, base.route);
    this.#attempt = attempt;
    this.#proposal = proposal;
    this.#base = base;
    this.#head = head;
  }

  override async refresh(): Promise<void> {
    await this.#base.refresh();
    await this.#head.fetch(this.#proposal.branch);
  }

  /** A branch that has been deleted is still something to check on, until the attempt is found to be forestalled. */
  override async tip(): Promise<string> {
    return (await this.branch())?.tip ?? this.#proposal.round?.head ?? super.tip();
  }

  async advance(_: Sandbox, from: string, to: string): Promise<Advance> {
    const { branch, round } = this.#proposal;
    const [expected, commit] = round?.whole
      ? [round.head, await this.#merge(round.head, from, to)]
      : [round && from, to];
    const { advance, refusal } = await pushBranch(this.workspace.root, this.#head, branch, expected, commit);
    if (!round) this.#base.refusal = refusal;
    return advance;
  }

  override landingOf({ id, base }: Attempt): Promise<string | undefined> {
    return this.findTrailer(this.#head.copyOf(this.#proposal.branch), base, [`${ATTEMPT_TRAILER}: ${id}`]);
  }

  /** A fix goes on top of whatever people have pushed. A merge would drop that, so it must be made again. */
  override async isForestalled(attempt: Attempt): Promise<boolean> {
    const { branch, round } = this.#proposal;
    const head = await resolveRef(this.workspace.repository, this.#head.copyOf(branch));
    if (!round) return head !== undefined || this.#base.isForestalled(attempt);
    return round.whole ? head !== round.head : head === undefined || (await this.landingOf(attempt)) !== undefined;
  }

  async #merge(head: string, base: string, checked: string): Promise<string> {
    const { root } = this.workspace;
    const trailers = [...answerTrailers(this.#proposal.round), `${ATTEMPT_TRAILER}: ${this.#attempt}`];
    const message = `Merge branch '${this.name}' into ${this.#proposal.branch}\n\n${trailers.join("\n")}\n`;
    const signing = (await wantsSignatures(root)) ? ["-S"] : [];
    return git(root, ["commit-tree", ...signing, "-p", head, "-p", base, `${checked}^{tree}`], { input: message });
  }
}
