import { CoppiceError } from "../../../model/errors.ts";
import { oneLine, plural } from "../../../model/text.ts";
import { git } from "../../../platform/git/git.ts";
import { ATTEMPT_TRAILER } from "../../landing/message.ts";
import type { Target } from "../../landing/target.ts";
import type { FleetRemote } from "../remote.ts";

/** A job's base goes to the remote with all its history, which must not hold commits that the user has kept to themselves. */
export class PublishingGuard {
  readonly #root: string;
  readonly #remote: FleetRemote;
  readonly #target: Target;
  #allowed: string | undefined;

  constructor(root: string, remote: FleetRemote, target: Target) {
    this.#root = root;
    this.#remote = remote;
    this.#target = target;
  }

  /** The user may commit to the target during a run, so each job's base is asked about. */
  async require(base: string): Promise<void> {
    if (this.#allowed !== undefined && this.#target.isOwnAdvance(this.#allowed, base)) return;
    // This clone's copies of the remote's branches may be out of date, or missing.
    const found =
      (await this.#unpushed(base, [])).length > 0 ? await this.#unpushed(base, await this.#remote.tips()) : [];
    if (found.length === 0) {
      this.#allowed = base;
      return;
    }
    const { name } = this.#remote;
    throw new CoppiceError(
      "refused",
      `${this.#target.name} has ${plural(found.length, "commit")} of yours that ${name} does not, such as ${oneLine(found[0] ?? "")}. Workers get their code through ${name}, so push first, or pass --publish to let the run send them.`,
    );
  }

  /** What runs have landed is not the user's own. */
  async #unpushed(base: string, tips: string[]): Promise<string[]> {
    const others = ["--invert-grep", `--grep=^${ATTEMPT_TRAILER}: `, "--no-commit-header", '--format=%h "%s"'];
    const input = tips.map((tip) => `^${tip}\n`).join("");
    const range = [base, "--ignore-missing", "--stdin", "--not", `--remotes=${this.#remote.name}`];
    return (await git(this.#root, ["rev-list", ...others, ...range, "--"], { input })).split("\n").filter(Boolean);
  }
}
