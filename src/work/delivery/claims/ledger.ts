import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import { CoppiceError } from "../../../model/errors.ts";
import { oneAtATime } from "../../../model/one-at-a-time.ts";
import { STATUSES } from "../../../model/task.ts";
import { oneLine, shellWords } from "../../../model/text.ts";
import { git } from "../../../platform/git/git.ts";
import type { Remote } from "../../../platform/git/remote.ts";
import { retry } from "../../../platform/process/retry.ts";

/** Not a branch, so that no clone fetches it unasked and no CI builds it. */
export const CLAIMS_REF = "refs/coppice/claims";

const MOST_RACES = 40;
const LONGEST_PAUSE_MS = 200;

const CLAIM = z.object({
  clone: z.string(),
  /** The person whose clone it is. */
  by: z.string(),
  /** By the holder's clock. */
  until: z.number(),
  /** Present while no run is at work on the task, and it waits there for a person. */
  setAside: z.optional(z.enum(STATUSES)),
});

export type RemoteClaim = z.infer<typeof CLAIM>;

/** By task. */
export type RemoteClaims = Map<string, RemoteClaim>;

class LostRace extends CoppiceError {}

/**
 * The claims of all clones, as the message of the latest commit on one ref of the remote. Each change is a commit on top
 * of the last, so the remote itself refuses one that was made without knowing of another.
 */
export class Ledger {
  /** As they were last read or written. */
  claims: RemoteClaims = new Map();
  readonly #root: string;
  readonly #remote: Remote;
  readonly #copy: string;
  #tip: string | undefined;
  #emptyTree: Promise<string> | undefined;
  readonly #inTurn = oneAtATime();

  constructor(root: string, remote: Remote) {
    this.#root = root;
    this.#remote = remote;
    this.#copy = `refs/coppice/remotes/${remote.name}/claims`;
  }

  read(): Promise<void> {
    return this.#inTurn(() => this.#fetch());
  }

  /** `edit` is called again, on newer claims, whenever another clone was first. */
  change(edit: (claims: RemoteClaims) => void): Promise<void> {
    const shouldRetry = (error: Error) => error instanceof LostRace;
    return this.#inTurn(() => retry(() => this.#write(edit), { tries: MOST_RACES, shouldRetry }));
  }

  async #write(edit: (claims: RemoteClaims) => void): Promise<void> {
    const claims = new Map(this.claims);
    edit(claims);
    if (isDeepStrictEqual(claims, this.claims)) return;
    const parent = this.#tip;
    this.#emptyTree ??= git(this.#root, ["mktree"]);
    const command = ["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), await this.#emptyTree];
    const commit = await git(this.#root, command, { input: `Claims\n\n${JSON.stringify([...claims])}\n` });
    const pushed = await this.#remote.push(commit, CLAIMS_REF, this.#copy);
    if (pushed.outcome === "pushed") {
      [this.#tip, this.claims] = [commit, claims];
      return;
    }

    // Clones that keep in step would keep meeting.
    await sleep(Math.random() * LONGEST_PAUSE_MS);
    await this.#fetch();
    const message = `${this.#remote.name} does not take this clone's claims, on ${CLAIMS_REF}: ${oneLine(pushed.said)}`;
    if (this.#tip !== parent || pushed.outcome === "outrun") throw new LostRace("unavailable", message);
    throw new CoppiceError(pushed.outcome === "refused" ? "refused" : "unavailable", message);
  }

  async #fetch(): Promise<void> {
    const tip = await this.#remote.fetchRef(CLAIMS_REF, this.#copy);
    if (tip === this.#tip) return;
    const body = tip ? await git(this.#root, ["rev-list", "-1", "--no-commit-header", "--format=%b", tip]) : "[]";
    [this.#tip, this.claims] = [tip, this.#parse(body)];
  }

  #parse(body: string): RemoteClaims {
    try {
      return new Map(z.parse(z.array(z.tuple([z.string(), CLAIM])), JSON.parse(body)));
    } catch {
      const cure = shellWords("git", "push", this.#remote.name, "--delete", CLAIMS_REF);
      throw new CoppiceError(
        "invalid_input",
        `The claims on ${this.#remote.name} cannot be read. Upgrade Coppice, or drop them with "${cure}".`,
      );
    }
  }
}
