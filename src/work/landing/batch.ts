import type { Entry, Stacked } from "./candidate.ts";
import type { Inspector, Objection } from "./inspector.ts";

/** Neighbours in the merge queue's stack that are checked as one. The check begins when it is made. */
export class Batch {
  readonly members: [Stacked, ...Stacked[]];
  readonly entries: Entry[];
  /** The commit under the first, and the last. */
  readonly base: string;
  readonly top: Stacked;
  readonly inspector: Inspector;
  readonly objection: Promise<Objection | undefined>;
  state: "checking" | "passed" | "failed" = "checking";
  readonly #controller = new AbortController();
  readonly #beganAt = performance.now();

  constructor(members: [Stacked, ...Stacked[]], inspector: Inspector, onChecked: (batch: Batch) => void) {
    this.members = members;
    this.entries = members.map(({ entry }) => entry);
    this.base = members[0].parent;
    this.top = members.at(-1) ?? members[0];
    this.inspector = inspector;
    this.objection = inspector.inspect(this.base, this.top, this.entries, this.#controller.signal);
    void this.objection.catch(Boolean).then((objected) => {
      this.state = objected ? "failed" : "passed";
      onChecked(this);
    });
  }

  get ageMs(): number {
    return performance.now() - this.#beganAt;
  }

  get lanesInUse(): number {
    return this.state === "checking" ? this.inspector.checksFor(this.entries) : 0;
  }

  get isLikelyToLand(): boolean {
    return this.state !== "failed" && !this.entries.some(({ party }) => party);
  }

  /** Resolves once its checks have ended. */
  async callOff(): Promise<void> {
    this.#controller.abort();
    await this.objection.catch(() => {});
  }
}
