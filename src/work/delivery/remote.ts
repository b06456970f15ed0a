import { CoppiceError } from "../../model/errors.ts";
import { tryGit } from "../../platform/git/git.ts";
import { repositoriesOf } from "../../tracking/trackers/github/remotes.ts";
import { nameIn } from "../../tracking/trackers/source.ts";

/** The git remote that a pull request's branch is pushed to. Git reaches it with the user's own credentials. */
export class Remote {
  readonly name: string;
  /** As `owner/name`. */
  readonly repository: string;
  readonly #checkout: string;

  private constructor(checkout: string, name: string, repository: string) {
    this.#checkout = checkout;
    this.name = name;
    this.repository = repository;
  }

  /** The one that has the root's issue, else `origin`, else the first. */
  static async choose(checkout: string, root: string | null): Promise<Remote> {
    const remotes = [...(await repositoriesOf(checkout))];
    const issue = nameIn(root ?? "").toLowerCase();
    const chosen =
      remotes.find(([, repository]) => issue.startsWith(`${repository.toLowerCase()}#`)) ??
      remotes.find(([name]) => name === "origin") ??
      remotes[0];
    if (chosen) return new Remote(checkout, ...chosen);
    throw new CoppiceError("refused", '--pr needs a remote on GitHub. Add one with "git remote add origin URL".');
  }

  /** Gives the ref that then holds the branch, or undefined if the remote has none of that name. */
  async fetch(branch: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    const listed = await this.#git("ls-remote", ref);
    if (!listed.split(/\s/).includes(ref)) return undefined;
    const copy = `refs/remotes/${this.name}/${branch}`;
    await this.#git("fetch", `+${ref}:${copy}`);
    return copy;
  }

  /** Never by force. */
  async push(branch: string): Promise<void> {
    await this.#git("push", `refs/heads/${branch}:refs/heads/${branch}`);
  }

  async #git(command: string, refspec: string): Promise<string> {
    const { ok, stdout, stderr } = await tryGit(this.#checkout, [command, "--", this.name, refspec]);
    if (ok) return stdout;
    // A remote's address may have a token in it.
    throw new CoppiceError("git", `git ${command} ${this.name} failed: ${stderr.replace(/\/\/[^/\s]*@/g, "//")}`);
  }
}
