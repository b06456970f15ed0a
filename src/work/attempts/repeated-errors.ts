import type { Attempt } from "../../model/attempt.ts";
import type { Outage } from "../../platform/agents/outage.ts";

/** An error that nothing explains is as likely to be a broken program as a passing outage, so it gets few waits. */
const MOST_WAITS = 4;
/** After those it is put to other tasks, up to this many in all, in case the first ones bring it on themselves. */
const MOST_TASKS = 4;

/** Turns in a row of one agent that ended in the same error. */
interface Streak {
  error: string;
  tasks: Set<string>;
  /** The attempts that have been charged for it. */
  charged: string[];
  waits: number;
}

export interface Blame {
  outage: Outage;
  tasks: string[];
  /** The earlier attempts that are owed their retries. */
  charged: string[];
}

/** Whatever its words, the same error on consecutive turns at different tasks is the environment's. */
export class RepeatedErrors {
  /** By agent. */
  readonly #streaks = new Map<string, Streak>();
  /** By task: an error that it was once excused, before the agent went on to work well elsewhere. */
  readonly #suspects = new Map<string, string>();

  /** For a turn that ended in any other way. */
  breakOff(agent: string, { task }: Attempt): void {
    const streak = this.#streaks.get(agent);
    this.#streaks.delete(agent);
    if (streak && streak.waits > 0) for (const each of streak.tasks) this.#suspects.set(each, streak.error);
    this.#suspects.delete(task);
  }

  /** For a turn that changed no file, and failed with these words. Undefined while the task is to bear it. */
  blame(agent: string, { id, task }: Attempt, words: string, readyTasks: string[]): Blame | undefined {
    // Times, counts and the ids of requests differ from one turn to the next. An error that names its task is about that.
    const error = words.replace(/[\w-]*\d[\w-]*/g, (word) => (word === task ? word : "#"));
    const known = this.#streaks.get(agent);
    const streak = known?.error === error ? known : { error, tasks: new Set<string>(), charged: [], waits: 0 };
    this.#streaks.set(agent, streak);
    streak.tasks.add(task);

    const witnesses = [...streak.tasks].filter((each) => this.#suspects.get(each) !== error);
    const hasWaited = streak.waits >= MOST_WAITS;
    const mayTryOthers = hasWaited && streak.tasks.size < MOST_TASKS && readyTasks.some((id) => !streak.tasks.has(id));
    if (witnesses.length < 2 || mayTryOthers) {
      streak.charged.push(id);
      return undefined;
    }
    streak.waits++;
    const outage: Outage = { kind: hasWaited ? "unusable" : "unreachable" };
    return { outage, tasks: [...streak.tasks], charged: streak.charged.splice(0) };
  }
}
