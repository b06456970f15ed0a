import type { CheckResult, Committed } from "./check-worktree.ts";

/** What must be shown of one piece of work, besides that it passes the project's check. */
export interface Scrutiny {
  /** The agent's work as one commit. Undefined if it declared that no change was needed. */
  work: string | undefined;
  /** Its tasks' own checks. */
  proofs: string[];
  /** The judges that it touches and may not change unseen. The check must also pass with the target's version of them. */
  judges: string[];
  /** Why it must wait for a person even if it passes. */
  concerns: string[];
  onChecked(result: CheckResult): void;
  /** Its check failed and then passed, with nothing changed. */
  onFlaky(failure: CheckResult): void;
}

/** Why work may not land. `target_fails` and `stuck` say that the cause is not in the work. */
export interface Objection {
  outcome: "check_failed" | "target_fails" | "stuck" | "awaiting";
  detail: string;
  /** Of several, those that are likely to be the cause. */
  suspects?: Scrutiny[];
}

export interface CheckOptions {
  signal: AbortSignal;
  /** No other check may run meanwhile. */
  isAlone: boolean;
}

export interface Checked extends CheckResult {
  /** Nothing ran meanwhile that could have got in its way. */
  wasAlone: boolean;
}

export const CALLED_OFF: Checked = { passed: false, detail: "The check was called off.", wasAlone: true };

export interface InspectorParts {
  check(commit: string, command: string, options: CheckOptions): Promise<Checked>;
  /** The commit, with these judges as `base` has them. Undefined if that changes nothing. */
  withEarlierJudges(base: string, commit: string, judges: string[]): Promise<string | undefined>;
  /** Whether the work changes or removes any line of these files, and does not just add to them. */
  rewrites(work: string, paths: string[]): Promise<boolean>;
  /** A check failed beside another, and passed by itself. */
  onClash(): void;
  /** Undefined when work lands unchecked. */
  verify: string | undefined;
  flakyRetries: number;
  signal: AbortSignal;
}

interface Check extends Committed {
  command: string;
}

interface Outcome {
  result: Checked;
  /** The first, if there was one. */
  failure: Checked | undefined;
}

/**
 * Decides whether work may land, and if it may not, whose fault that is. It serves one batch and the parts that it is
 * split into, and remembers results by tree: once the first half has landed, the second makes the tree that failed.
 */
export class Inspector {
  readonly #parts: InspectorParts;
  readonly #results = new Map<string, Checked[]>();

  constructor(parts: InspectorParts) {
    this.#parts = parts;
  }

  /** How many checks this work calls for. They can all run at once. */
  checksFor(works: Scrutiny[]): number {
    return this.#commandsFor(works).length + Number(this.#judgesOf(works).length > 0);
  }

  /**
   * `top` is `base` with all this work on it. An objection to several says only that they must be split.
   * None of its checks is still running when it settles.
   */
  async inspect(
    base: string,
    top: Committed,
    works: Scrutiny[],
    calledOff: AbortSignal,
  ): Promise<Objection | undefined> {
    const done = new AbortController();
    const signal = AbortSignal.any([this.#parts.signal, calledOff, done.signal]);
    const checks = this.#commandsFor(works).map((command) => ({ ...top, command }));
    const begun = checks.map((check) => this.#begin(check, signal));
    const earlier = this.#earlierOf(base, top, works).then(async (check) => {
      if (check) await this.#begin(check, signal);
      return check;
    });
    const all = Promise.allSettled([...begun, earlier]);
    try {
      for (const [index, check] of checks.entries()) {
        await begun[index];
        const objection = await this.#judge(check, base, works, signal);
        if (objection) return objection;
      }
      return await this.#judgeEarlier(await earlier, works, signal);
    } finally {
      done.abort();
      await all;
    }
  }

  /** Its batch has passed the check and failed the earlier judges, so only those are left to run, and that was their first try. */
  async trySuspect(base: string, top: Committed, suspect: Scrutiny): Promise<Objection | undefined> {
    const { flakyRetries, signal } = this.#parts;
    const earlier = await this.#earlierOf(base, top, [suspect]);
    for (let tries = 1; earlier; tries++) {
      const result = await this.#run(earlier, { signal, isAlone: true });
      if (result.passed) break;
      if (tries >= flakyRetries) return awaiting([suspect], this.#evidence([suspect], result));
    }
    return undefined;
  }

  /** Work has failed on top of `base`. It is at fault only if `base` itself passes now. */
  async blame(base: string, detail: string, signal = this.#parts.signal): Promise<Objection> {
    const { result } = await this.#outcomeOf(
      { commit: base, tree: base, command: this.#parts.verify ?? "true" },
      true,
      signal,
    );
    if (result.passed) return { outcome: "check_failed", detail };
    return result.inSetup
      ? { outcome: "stuck", detail: `The target cannot be set up either. ${result.detail}` }
      : { outcome: "target_fails", detail };
  }

  async #judge(check: Check, base: string, works: Scrutiny[], signal: AbortSignal): Promise<Objection | undefined> {
    const { verify } = this.#parts;
    const { command } = check;
    const isOnly = works.length === 1;
    const { result, failure } = await this.#outcomeOf(check, isOnly, signal);
    if (signal.aborted) return { outcome: "check_failed", detail: result.detail };
    if (result.passed ? command === (verify ?? command) : isOnly) for (const work of works) work.onChecked(result);
    if (result.passed && failure) for (const work of works) work.onFlaky(failure);
    if (result.passed) return undefined;
    return isOnly && (command === verify || result.inSetup)
      ? this.blame(base, result.detail, signal)
      : { outcome: "check_failed", detail: result.detail };
  }

  async #judgeEarlier(
    check: Check | undefined,
    works: Scrutiny[],
    signal: AbortSignal,
  ): Promise<Objection | undefined> {
    const { result } = check ? await this.#outcomeOf(check, works.length === 1, signal) : {};
    if (!result || result.passed)
      return works.some(({ concerns }) => concerns.length > 0) ? awaiting(works) : undefined;
    const suspects: Scrutiny[] = [];
    for (const each of works.length > 1 ? works : [])
      if (each.work && each.judges.length > 0 && (await this.#parts.rewrites(each.work, each.judges)))
        suspects.push(each);
    return { ...awaiting(works, this.#evidence(works, result)), suspects };
  }

  #evidence(works: Scrutiny[], { detail }: CheckResult): string {
    const judges = this.#judgesOf(works);
    const named = judges.slice(0, 5).join(", ") + (judges.length > 5 ? ` and ${judges.length - 5} more` : "");
    return `It passes only with its own changes to ${named}. Without those:\n${detail}`;
  }

  #commandsFor(works: Scrutiny[]): string[] {
    return [...new Set([this.#parts.verify ?? [], works.flatMap(({ proofs }) => proofs)].flat())];
  }

  #judgesOf(works: Scrutiny[]): string[] {
    return this.#parts.verify === undefined ? [] : [...new Set(works.flatMap(({ judges }) => judges))];
  }

  /** The project's check, on the new code with the judges that `base` has. */
  async #earlierOf(base: string, top: Committed, works: Scrutiny[]): Promise<Check | undefined> {
    const { verify: command, withEarlierJudges } = this.#parts;
    const judges = this.#judgesOf(works);
    const commit = judges.length > 0 ? await withEarlierJudges(base, top.commit, judges) : undefined;
    return commit === undefined || command === undefined ? undefined : { commit, tree: commit, command };
  }

  async #begin(check: Check, signal: AbortSignal): Promise<Checked> {
    return this.#resultsOf(check).at(-1) ?? this.#run(check, { signal, isAlone: false });
  }

  /** With `insist`, a failure is tried again by itself, in case it was chance or another check's doing. */
  async #outcomeOf(check: Check, insist: boolean, signal: AbortSignal): Promise<Outcome> {
    const { flakyRetries, onClash } = this.#parts;
    const results = this.#resultsOf(check);
    let result = await this.#begin(check, signal);
    while (!result.passed && insist && !signal.aborted && (results.length <= flakyRetries || !result.wasAlone)) {
      const wasCrowded = !result.wasAlone;
      result = await this.#run(check, { signal, isAlone: true });
      if (result.passed && wasCrowded) onClash();
    }
    return { result, failure: results.find(({ passed }) => !passed) };
  }

  async #run(check: Check, options: CheckOptions): Promise<Checked> {
    if (options.signal.aborted) return CALLED_OFF;
    const result = await this.#parts.check(check.commit, check.command, options);
    if (!options.signal.aborted) this.#resultsOf(check).push(result);
    return result;
  }

  #resultsOf({ tree, command }: Check): Checked[] {
    const key = `${tree} ${command}`;
    const results = this.#results.get(key) ?? [];
    this.#results.set(key, results);
    return results;
  }
}

function awaiting(works: Scrutiny[], evidence?: string): Objection {
  return {
    outcome: "awaiting",
    detail: [...works.flatMap(({ concerns }) => concerns), evidence ?? []].flat().join("\n"),
  };
}
