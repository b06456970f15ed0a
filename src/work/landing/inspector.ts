import type { CheckResult, Committed } from "./check-worktree.ts";

/** What must be shown of one piece of work, besides that it passes the project's check. */
export interface Scrutiny {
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
}

export interface InspectorParts {
  check(commit: string, command: string): Promise<CheckResult>;
  /** The commit, with these judges as `base` has them. Undefined if that changes nothing. */
  withEarlierJudges(base: string, commit: string, judges: string[]): Promise<string | undefined>;
  /** Undefined when work lands unchecked. */
  verify: string | undefined;
  flakyRetries: number;
  signal: AbortSignal;
}

/**
 * Decides whether work may land, and if it may not, whose fault that is. It serves one batch, and remembers results
 * by tree: once the first half has landed, the second makes the tree that failed.
 */
export class Inspector {
  readonly #parts: InspectorParts;
  readonly #results = new Map<string, CheckResult[]>();

  constructor(parts: InspectorParts) {
    this.#parts = parts;
  }

  /** `top` is `base` with all this work on it. An objection to several says only that they must be halved. */
  async inspect(base: string, top: Committed, works: Scrutiny[]): Promise<Objection | undefined> {
    const { verify } = this.#parts;
    const [only] = works.length === 1 ? works : [];
    const concerns = works.flatMap(({ concerns }) => concerns);
    if (!only && concerns.length > 0) return { outcome: "awaiting", detail: "" };

    for (const command of new Set([verify ?? [], works.flatMap(({ proofs }) => proofs)].flat())) {
      const { result, failure } = await this.#check(top, command, only !== undefined);
      if (result.passed ? command === (verify ?? command) : only) for (const work of works) work.onChecked(result);
      if (result.passed && failure) for (const work of works) work.onFlaky(failure);
      if (!result.passed)
        return only && (command === verify || result.inSetup)
          ? this.blame(base, result.detail)
          : { outcome: "check_failed", detail: result.detail };
    }

    const evidence = await this.#tryEarlierJudges(base, top, works);
    return concerns.length > 0 || evidence
      ? { outcome: "awaiting", detail: [...concerns, evidence].filter(Boolean).join("\n") }
      : undefined;
  }

  /** Work has failed on top of `base`. It is at fault only if `base` itself passes now. */
  async blame(base: string, detail: string): Promise<Objection> {
    const { result } = await this.#check({ commit: base, tree: base }, this.#parts.verify ?? "true", true);
    if (result.passed) return { outcome: "check_failed", detail };
    return result.inSetup
      ? { outcome: "stuck", detail: `The target cannot be set up either. ${result.detail}` }
      : { outcome: "target_fails", detail };
  }

  async #tryEarlierJudges(base: string, top: Committed, works: Scrutiny[]): Promise<string | undefined> {
    const { verify, withEarlierJudges } = this.#parts;
    const judges = [...new Set(works.flatMap(({ judges }) => judges))];
    if (verify === undefined || judges.length === 0) return undefined;
    const commit = await withEarlierJudges(base, top.commit, judges);
    if (commit === undefined) return undefined;
    const { result } = await this.#check({ commit, tree: commit }, verify, works.length === 1);
    const named = judges.slice(0, 5).join(", ") + (judges.length > 5 ? ` and ${judges.length - 5} more` : "");
    return result.passed
      ? undefined
      : `It passes only with its own changes to ${named}. Without those:\n${result.detail}`;
  }

  /** With `insist`, a failure is tried again, in case it was chance. `failure` is the first, if there was one. */
  async #check(
    { commit, tree }: Committed,
    command: string,
    insist: boolean,
  ): Promise<{ result: CheckResult; failure: CheckResult | undefined }> {
    const { check, flakyRetries, signal } = this.#parts;
    const key = `${tree} ${command}`;
    const results = this.#results.get(key) ?? [];
    this.#results.set(key, results);
    let result = results.at(-1);
    while (!result || (!result.passed && insist && results.length <= flakyRetries && !signal.aborted)) {
      result = await check(commit, command);
      results.push(result);
    }
    return { result, failure: results.find(({ passed }) => !passed) };
  }
}
