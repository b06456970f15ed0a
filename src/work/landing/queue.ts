import type { CheckWorktree, Committed, Refusal } from "./check-worktree.ts";
import type { Inspector, Objection, Scrutiny } from "./inspector.ts";
import type { MessageDraft } from "./message.ts";
import type { Advance } from "./target.ts";

export interface Candidate extends Scrutiny {
  /** The agent's work as one commit. Undefined if it declared that no change was needed. */
  work: string | undefined;
  message: MessageDraft;
  /** Asked at the last moment, since the task may have been called off during the check. */
  isWanted(): Promise<boolean>;
}

export type LandingResult =
  /** `checkedTree` is given for the last of a batch, which is the one that was checked. */
  | { outcome: "landed"; commit: string; checkedTree?: string | undefined }
  | { outcome: Refusal["outcome"] | Objection["outcome"] | "held" | "withdrawn" | "interrupted"; detail: string };

export interface QueueParts {
  worktree: Pick<CheckWorktree, "commit">;
  newInspector(): Inspector;
  tip(): Promise<string>;
  advance(from: string, to: string): Promise<Advance>;

  signal: AbortSignal;
}

interface QueueEntry extends Candidate {
  resolve(verdict: LandingResult): void;
  reject(error: unknown): void;
  /** How often the target has moved between its check and its landing. */
  overtaken: number;
}

interface Stacked extends Committed {
  entry: QueueEntry;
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
  #lastUse: Promise<unknown> = Promise.resolve();

  constructor(parts: QueueParts) {
    this.#parts = parts;
  }

  land(candidate: Candidate): Promise<LandingResult> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ ...candidate, resolve, reject, overtaken: 0 });
      if (!this.#draining) void this.#drain();
    });
  }

  /** Gives `use` the worktree to itself, between batches. */
  inTurn<T>(use: () => Promise<T>): Promise<T> {
    const result = this.#lastUse.then(use);
    this.#lastUse = result.catch(() => {});
    return result;
  }

  async #drain(): Promise<void> {
    this.#draining = true;
    while (this.#waiting.length > 0) {
      const batch = this.#waiting.splice(0);
      await this.inTurn(() => this.#settle(batch, this.#parts.newInspector())).catch((error) => {
        this.#waiting = this.#waiting.filter((entry) => !batch.includes(entry));
        for (const entry of batch) entry.reject(error);
      });
    }
    this.#draining = false;
  }

  async #settle(batch: QueueEntry[], inspector: Inspector): Promise<void> {
    const { tip, advance, signal } = this.#parts;
    const base = await tip();
    const stack = await this.#stack(batch, base, inspector);
    const top = stack.at(-1);
    if (!top) return;
    const entries = stack.map(({ entry }) => entry);
    const halve = async () => {
      const middle = Math.ceil(entries.length / 2);
      await this.#settle(entries.slice(0, middle), inspector);
      await this.#settle(entries.slice(middle), inspector);
    };

    const objection = await inspector.inspect(base, top, entries);
    if (signal.aborted) return interrupt(entries);
    if (objection) return entries.length > 1 ? halve() : top.entry.resolve(objection);

    const wanted = await keepWanted(entries);
    if (wanted.length < entries.length) return this.#settle(wanted, inspector);

    const advanced = await advance(base, top.commit);
    if (advanced === "landed")
      for (const { entry, commit } of stack)
        entry.resolve({ outcome: "landed", commit, checkedTree: entry === top.entry ? top.tree : undefined });
    else if (advanced === "moved") this.#requeue(entries);
    else if (entries.length > 1) await halve();
    else top.entry.resolve({ outcome: "held", detail: advanced.obstacle });
  }

  /** Commits each entry on top of the last. */
  async #stack(batch: QueueEntry[], base: string, inspector: Inspector): Promise<Stacked[]> {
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
      else entry.resolve(result.outcome === "check_failed" ? await inspector.blame(base, result.detail) : result);
    }
    return stack;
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
