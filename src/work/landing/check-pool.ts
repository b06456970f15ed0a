import type { Worktrees } from "../../platform/worktrees/worktrees.ts";
import { CheckWorktree, type Made, type Refusal } from "./check-worktree.ts";
import { CALLED_OFF, type Checked, type CheckOptions } from "./inspector.ts";
import type { Company, Lanes, Use } from "./lanes.ts";
import type { MessageDraft } from "./message.ts";

export interface PoolParts {
  worktrees: Worktrees;
  target: string;
  lanes: Lanes;
  /** The project's check, whose times are worth learning. */
  verify: string | undefined;
  /** It has passed, in this time. */
  onTimed(ms: number): void;
  signal: AbortSignal;
}

/** The worktrees in which work is committed and checked. Another is made only when all are in use. */
export class CheckPool {
  /** It is free whenever something runs `alone`. */
  readonly first: CheckWorktree;
  readonly #parts: PoolParts;
  readonly #all: CheckWorktree[] = [];
  readonly #busy = new Set<CheckWorktree>();

  constructor(parts: PoolParts) {
    this.#parts = parts;
    this.first = this.#add();
  }

  async commit(parent: string, work: string | undefined, message: MessageDraft): Promise<Made | Refusal> {
    const commitAs = (use: Use) =>
      this.#use(use, async (worktree, company) => ({ result: await worktree.commit(parent, work, message), company }));
    const { result, company } = await commitAs("commit");
    if (company.wasAlone || !("outcome" in result) || result.outcome === "conflict") return result;
    // A hook may run the tests, and so get in the way of a check.
    return (await commitAs("alone")).result;
  }

  check(commit: string, command: string, { signal, isAlone }: CheckOptions): Promise<Checked> {
    const { lanes, verify, onTimed } = this.#parts;
    return this.#use(isAlone ? "alone" : "check", async (worktree, company) => {
      if (signal.aborted) return CALLED_OFF;
      const result = await worktree.check(commit, command, signal);
      if (result.passed && result.ms !== undefined && command === verify) {
        lanes.record(company, result.ms);
        onTimed(result.ms);
      }
      const { names } = await worktree.hooks();
      return { ...result, wasAlone: company.wasAlone || (company.checks === 1 && names.length === 0) };
    });
  }

  #use<T>(use: Use, work: (worktree: CheckWorktree, company: Company) => Promise<T>): Promise<T> {
    return this.#parts.lanes.run(use, (company) => {
      const worktree = this.#all.find((each) => !this.#busy.has(each)) ?? this.#add();
      this.#busy.add(worktree);
      return work(worktree, company).finally(() => this.#busy.delete(worktree));
    });
  }

  #add(): CheckWorktree {
    const { worktrees, target, signal } = this.#parts;
    const name = this.#all.length === 0 ? "checks" : `checks-${this.#all.length + 1}`;
    const worktree = new CheckWorktree(worktrees, name, target, signal);
    this.#all.push(worktree);
    return worktree;
  }
}
