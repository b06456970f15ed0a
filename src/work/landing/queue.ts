import { Alarm } from "../../platform/process/alarm.ts";
import { Batch } from "./batch.ts";
import type { Candidate, Entry, LandingResult, Stacked } from "./candidate.ts";
import type { Made, Refusal } from "./check-worktree.ts";
import type { Inspector, Objection } from "./inspector.ts";
import { isSuspect, type Line, nextSuspect, nextToStack } from "./line.ts";
import type { MessageDraft } from "./message.ts";
import { Reservations, share } from "./reservations.ts";
import type { Advance } from "./target.ts";

export interface QueueParts {
  commit(parent: string, work: string | undefined, message: MessageDraft): Promise<Made | Refusal>;
  newInspector(): Inspector;
  /** How many checks can run at once. */
  lanes(): number;
  /** Runs this while nothing is being committed or checked. */
  alone<T>(use: () => Promise<T>): Promise<T>;
  tip(): Promise<string>;
  advance(from: string, to: string): Promise<Advance>;
  signal: AbortSignal;
}

const MOST_OVERTAKINGS = 25;
/** How much checking one piece of work may lose to more urgent ones, as a share of the usual time. */
const MOST_YIELDED = 0.6;

/**
 * Commits each result on top of the last as it arrives, and checks all that are waiting as one batch. Where there are
 * lanes for it, the next batch is checked meanwhile, on the assumption that this one will land. A batch that fails is
 * split until the culprit stands alone. The target only ever moves to a commit whose exact tree has passed.
 */
export class MergeQueue {
  readonly #alarm = new Alarm();
  readonly reservations = new Reservations(() => this.#alarm.ring());
  /** How much work waits on a task, by any measure. */
  urgencyOf: (task: string) => number = () => 0;
  readonly #parts: QueueParts;
  #waiting: Entry[] = [];
  /** Its first is on top of the target. The batches cover it from there, in order. */
  #stack: Stacked[] = [];
  #batches: Batch[] = [];
  #arrivals = 0;
  /** The number of the last entry that the next batch waits for. */
  #lastDue = 0;
  /** How long the last batch that passed took to check. */
  #usualMs = 0;
  #isDraining = false;

  constructor(parts: QueueParts) {
    this.#parts = parts;
    parts.signal.addEventListener("abort", () => this.#alarm.ring());
  }

  land(candidate: Candidate): Promise<LandingResult> {
    // It cannot land, so there is no sense in checking others with it.
    const party = candidate.concerns.length > 0 ? { inspector: this.#parts.newInspector() } : undefined;
    return new Promise((resolve, reject) => {
      this.#waiting.push({
        ...candidate,
        resolve,
        reject,
        number: ++this.#arrivals,
        overtaken: 0,
        yieldedMs: 0,
        party,
        contested: [],
      });
      this.#alarm.ring();
      if (!this.#isDraining) void this.#drain();
    });
  }

  /** Gives `use` the first worktree, and the machine, to itself. */
  inTurn<T>(use: () => Promise<T>): Promise<T> {
    return this.#parts.alone(use);
  }

  /** The tasks that are expected to land next, and how soon. Nothing is expected of a check that is long overdue. */
  get forecast(): { tasks: string[]; inMs: number } | undefined {
    const [first] = this.#batches;
    if (!first?.isLikelyToLand || first.ageMs > 1.5 * this.#usualMs) return undefined;
    return { tasks: first.entries.map(({ task }) => task), inMs: this.#usualMs - first.ageMs };
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    while (this.#waiting.length + this.#stack.length > 0) {
      const [first] = this.#batches;
      const next = nextToStack(this.#line);
      const suspect = nextSuspect(this.#line, (entry) => this.#isUrgentAndUnchecked(entry));
      const { aborted } = this.#parts.signal;
      // Lanes are not left idle for work that keeps arriving, nor while the target is moved.
      if (!aborted && !suspect && (!next || next.number > this.#lastDue)) this.#beginBatch();
      if (aborted) await this.#interrupt();
      else if (suspect && !first) await this.#guarded([suspect], () => this.#trySuspect(suspect));
      else if (first && first.state !== "checking") await this.#guarded(first.entries, () => this.#settle(first));
      else if (first && this.#holdsUpUrgentWork(first)) await this.#yield(first);
      else if (next) await this.#guarded([next], () => this.#push(next));
      else await this.#alarm.wait();
    }
    this.#isDraining = false;
  }

  /** An error is that of the entries at hand, and the others go on. */
  async #guarded(entries: Entry[], step: () => Promise<void>): Promise<void> {
    try {
      await step();
    } catch (error) {
      await this.#unstack();
      this.#waiting = this.#waiting.filter((entry) => !entries.includes(entry));
      for (const entry of entries) entry.reject(error);
    }
  }

  get #line(): Line {
    return { waiting: this.#waiting, stacked: this.#stack.map(({ entry }) => entry), reservations: this.reservations };
  }

  #isUrgentAndUnchecked(entry: Entry): boolean {
    return this.urgencyOf(entry.task) > 0 && !this.#batches.some(({ entries }) => entries.includes(entry));
  }

  /** On the target, beside the stack. Unless it fails there, it goes back in line like any other. */
  async #trySuspect(entry: Entry): Promise<void> {
    const { commit, tip, newInspector, signal } = this.#parts;
    entry.suspicion = "cleared";
    const base = await tip();
    const made = await commit(base, entry.work, entry.message);
    const objection = "commit" in made && (await newInspector().trySuspect(base, made, entry));
    if (objection && !signal.aborted) this.#resolve(entry, objection);
    this.#lastDue = this.#arrivals;
  }

  async #push(entry: Entry): Promise<void> {
    const { commit, tip, newInspector, signal } = this.#parts;
    const parent = this.#stack.at(-1)?.commit ?? (await tip());
    const result = await commit(parent, entry.work, entry.message);
    if (signal.aborted) return;
    if ("commit" in result) {
      entry.onStacked(result.merged);
      this.#waiting.splice(this.#waiting.indexOf(entry), 1);
      if (this.#stack.push({ ...result, entry, parent }) === 1) this.#lastDue = this.#arrivals;
    } else if (result.outcome === "conflict") {
      entry.contested = result.paths;
      if (this.#stack.some((below) => share(result.paths, below.entry.paths))) return;
      this.reservations.keep(entry.task, result.paths);
      this.#resolve(entry, result);
    } else if (this.#stack.length > 0) entry.mustStandFirst = true;
    else {
      const refusal = result.outcome === "check_failed" ? await newInspector().blame(parent, result.detail) : result;
      if (!signal.aborted) this.#resolve(entry, refusal);
    }
  }

  get #unchecked(): Stacked[] {
    return this.#stack.slice(this.#batches.flatMap(({ members }) => members).length);
  }

  #beginBatch(): void {
    const { newInspector, lanes } = this.#parts;
    const [bottom, ...above] = this.#unchecked;
    if (!bottom) return;
    const { party } = bottom.entry;
    const end = above.findIndex(({ entry }) => entry.party !== party);
    const members: Batch["members"] = [bottom, ...(end < 0 ? above : above.slice(0, end))];
    const inspector = party?.inspector ?? newInspector();
    // A batch that had to wait for a lane would end no sooner, and could not take what arrives meanwhile.
    const needed = inspector.checksFor(members.map(({ entry }) => entry));
    const used = this.#batches.reduce((sum, { lanesInUse }) => sum + lanesInUse, 0);
    const fits = used === 0 || used + needed <= lanes();
    const mayJoin = !party && fits && this.#batches.every(({ isLikelyToLand }) => isLikelyToLand);
    if (this.#batches.length > 0 && !mayJoin) return;

    const batch = new Batch(members, inspector, ({ state, ageMs }) => {
      if (state === "passed") this.#usualMs = ageMs;
      this.#lastDue = this.#arrivals;
      this.#alarm.ring();
    });
    this.#batches.push(batch);
  }

  /** Whether work that a longer chain depends on has just missed this batch, and has no lane of its own. */
  #holdsUpUrgentWork(batch: Batch): boolean {
    const lostMs = batch.ageMs + Math.max(...batch.entries.map(({ yieldedMs }) => yieldedMs));
    if (!batch.isLikelyToLand || lostMs >= MOST_YIELDED * this.#usualMs || this.#batches.length > 1) return false;
    const isMoreUrgent = ({ entry }: Stacked) =>
      !entry.party && batch.entries.every(({ task }) => this.urgencyOf(entry.task) > this.urgencyOf(task));
    return this.#unchecked.some(isMoreUrgent);
  }

  #yield({ entries, ageMs }: Batch): Promise<void> {
    for (const entry of entries) entry.yieldedMs += ageMs;
    return this.#callOffBatches();
  }

  /** `batch` is the first, and its check is over. */
  async #settle(batch: Batch): Promise<void> {
    const { members, entries, base, top } = batch;
    const objection = await batch.objection;
    if (objection) return this.#refuse(batch, objection);

    const wanted = await Promise.all(entries.map((entry) => entry.isWanted()));
    if (wanted.includes(false)) {
      await this.#unstack();
      for (const entry of entries.filter((_, index) => !wanted[index]))
        this.#resolve(entry, { outcome: "withdrawn", detail: "" });
      return;
    }

    const advanced = await this.#parts.advance(base, top.commit);
    if (advanced === "moved") return this.#startOver(entries);
    if (advanced !== "landed") return this.#refuse(batch, { outcome: "held", detail: advanced.obstacle });
    this.#batches.shift();
    for (const entry of this.#waiting) if (isSuspect(entry)) entry.suspicion.passedBy++;
    this.#stack.splice(0, members.length);
    for (const { entry, commit } of members) {
      this.reservations.release(entry.task);
      entry.resolve({ outcome: "landed", commit, checkedTree: entry === top.entry ? top.tree : undefined });
    }
  }

  /** Turns away an entry that stands alone, and splits a batch of several. */
  async #refuse(batch: Batch, refusal: LandingResult & Pick<Objection, "suspects">): Promise<void> {
    const { inspector, entries } = batch;
    const suspects = entries.filter((entry) => refusal.suspects?.includes(entry) && !entry.suspicion);
    if (entries.length === 1) {
      await this.#unstack();
      this.#resolve(entries[0] as Entry, refusal);
      // The culprit is found, so those that were set apart on its account can go together again.
      if (refusal.outcome !== "check_failed" && refusal.outcome !== "awaiting") return;
      for (const entry of this.#waiting) if (entry.party?.inspector === inspector) entry.party = undefined;
    } else if (suspects.length > 0) {
      await this.#unstack(entries.findIndex((entry) => suspects.includes(entry)));
      for (const entry of entries) entry.party = undefined;
      for (const suspect of suspects) suspect.suspicion = { passedBy: 0 };
    } else {
      await this.#callOffBatches();
      const halves = [{ inspector }, { inspector }];
      for (const [index, entry] of entries.entries()) entry.party = halves[Number(index >= entries.length / 2)];
    }
  }

  /** Someone else has moved the target. */
  async #startOver(overtaken: Entry[]): Promise<void> {
    await this.#unstack();
    for (const entry of overtaken) {
      if (++entry.overtaken >= MOST_OVERTAKINGS)
        this.#resolve(entry, { outcome: "held", detail: "the target keeps moving while the check runs" });
    }
  }

  async #interrupt(): Promise<void> {
    await this.#unstack();
    for (const entry of this.#waiting.splice(0)) entry.resolve({ outcome: "interrupted", detail: "" });
  }

  /** Puts what is stacked from this height up back at the head of the line. */
  async #unstack(height = 0): Promise<void> {
    await this.#callOffBatches();
    this.#waiting.unshift(...this.#stack.splice(height).map(({ entry }) => entry));
  }

  async #callOffBatches(): Promise<void> {
    await Promise.all(this.#batches.splice(0).map((batch) => batch.callOff()));
  }

  #resolve(entry: Entry, result: LandingResult): void {
    this.#waiting = this.#waiting.filter((each) => each !== entry);
    entry.resolve(result);
  }
}
