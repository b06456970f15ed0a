import type { CheckResult, CheckWorktree, Refusal } from "./check-worktree.ts";
import type { Advance } from "./target.ts";

export interface Candidate {
  /** The agent's work as one commit. Undefined if it declared that no change was needed. */
  work: string | undefined;
  message: string;
  /** Asked at the last moment, since the task may have been called off during the check. */
  isWanted(): Promise<boolean>;
  onChecked(result: CheckResult): void;
}

export type LandingResult =
  | { outcome: "landed"; commit: string }
  | { outcome: Refusal["outcome"] | "check_failed" | "held" | "withdrawn" | "interrupted"; detail: string };

export interface QueueParts {
  worktree: Pick<CheckWorktree, "commit" | "check">;
  tip(): Promise<string>;
  advance(from: string, to: string): Promise<Advance>;
  /** Undefined when work lands unchecked. */
  verify: string | undefined;
  signal: AbortSignal;
}

interface QueueEntry extends Candidate {
  resolve(verdict: LandingResult): void;
  reject(error: unknown): void;
  /** How often the target has moved between its check and its landing. */
  overtaken: number;
}

interface Stacked {
  entry: QueueEntry;
  commit: string;
  tree: string;
}

const MOST_OVERTAKINGS = 25;

/**
 * Lands results in the order they arrive. All that are waiting are checked as one batch, and a batch that fails is
 * halved until the culprit stands alone. The target only ever moves to a commit whose exact tree has passed.
 */
export class MergeQueue {
  readonly #parts: QueueParts;
  #waiting: QueueEntry[] = [];
  #draining = false;

  constructor(parts: QueueParts) {
    this.#parts = parts;
  }

  land(candidate: Candidate): Promise<LandingResult> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ ...candidate, resolve, reject, overtaken: 0 });
      if (!this.#draining) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#draining = true;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0);
      await this.#settle(batch, new Map()).catch((error) => {
        this.#waiting = this.#waiting.filter((entry) => !batch.includes(entry));
        for (const entry of batch) entry.reject(error);
      });
    }
    this.#draining = false;
  }

  /** `checked` has the results so far by tree: once the first half has landed, the second makes the tree that failed. */
  async #settle(batch: QueueEntry[], checked: Map<string, CheckResult>): Promise<void> {
    const { tip, advance, signal } = this.#parts;
    const base = await tip();
    const stack = await this.#stack(batch, base);
    const top = stack.at(-1);
    if (!top) return;
    const entries = stack.map(({ entry }) => entry);
    const halve = async () => {
      const middle = Math.ceil(entries.length / 2);
      await this.#settle(entries.slice(0, middle), checked);
      await this.#settle(entries.slice(middle), checked);
    };

    const result = await this.#check(top, checked);
    if (signal.aborted) return interrupt(entries);
    if (result && (result.passed || entries.length === 1)) for (const entry of entries) entry.onChecked(result);
    if (result && !result.passed) {
      return entries.length > 1 ? halve() : top.entry.resolve({ outcome: "check_failed", detail: result.detail });
    }

    const wanted = await keepWanted(entries);
    if (wanted.length < entries.length) return this.#settle(wanted, checked);

    const advanced = await advance(base, top.commit);
    if (advanced === "landed") for (const { entry, commit } of stack) entry.resolve({ outcome: "landed", commit });
    else if (advanced === "moved") this.#requeue(entries);
    else if (entries.length > 1) await halve();
    else top.entry.resolve({ outcome: "held", detail: advanced.obstacle });
  }

  /** Commits each entry on top of the last. */
  async #stack(batch: QueueEntry[], base: string): Promise<Stacked[]> {
    const { worktree, signal } = this.#parts;
    const stack: Stacked[] = [];
    for (const entry of batch) {
      const result = signal.aborted
        ? undefined
        : await worktree.commit(stack.at(-1)?.commit ?? base, entry.work, entry.message);
      if (!result || signal.aborted) interrupt([entry]);
      else if ("commit" in result) stack.push({ entry, ...result });
      // It may only clash with an entry that will itself fail, so it is not to blame until it stands first.
      else if (stack.length > 0) this.#waiting.push(entry);
      else entry.resolve(result);
    }
    return stack;
  }

  async #check({ commit, tree }: Stacked, checked: Map<string, CheckResult>): Promise<CheckResult | undefined> {
    const { worktree, verify } = this.#parts;
    if (verify === undefined) return undefined;
    const result = checked.get(tree) ?? (await worktree.check(commit, verify));
    checked.set(tree, result);
    return result;
  }

  #requeue(entries: QueueEntry[]): void {
    for (const entry of entries.toReversed()) {
      if (++entry.overtaken < MOST_OVERTAKINGS) this.#waiting.unshift(entry);
      else entry.resolve({ outcome: "held", detail: "the target keeps moving while the check runs" });
    }
  }
}

async function keepWanted(entries: QueueEntry[]): Promise<QueueEntry[]> {
  const wanted = await Promise.all(entries.map((entry) => entry.isWanted()));
  for (const [index, entry] of entries.entries()) {
    if (!wanted[index]) entry.resolve({ outcome: "withdrawn", detail: "" });
  }
  return entries.filter((_, index) => wanted[index]);
}

function interrupt(entries: QueueEntry[]): void {
  for (const entry of entries) entry.resolve({ outcome: "interrupted", detail: "" });
}
