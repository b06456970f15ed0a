import type { Attempt } from "../../model/attempt.ts";
import { endingOf, reportOf } from "../../model/attempt-state.ts";

/**
 * Whether work can land on the target at all. While the target fails its own check, one task at a time is tried,
 * since it may be the mend, and other finished work waits.
 */
export class TargetHealth {
  /** How the check fails on the target, and at which commit. */
  failure: { commit: string; detail: string } | undefined;
  /** The task that is being tried meanwhile. */
  mender: string | undefined;
  /** Nothing can land, whatever the work. */
  isStuck = false;
  readonly #stop: ((reason: string) => void) | undefined;

  /** Without `stop` there is no run to stop, and no agent to mend anything. */
  constructor(stop?: (reason: string) => void) {
    this.#stop = stop;
  }

  get canLand(): boolean {
    return !this.failure && !this.isStuck;
  }

  fails(commit: string, detail: string): void {
    this.failure = { commit, detail };
  }

  passes(): void {
    this.failure = undefined;
    this.mender = undefined;
  }

  stick(reason: string): void {
    this.isStuck = true;
    this.#stop?.(reason);
  }

  /** Whether this task is the one to try. The first to ask is. */
  mayMend(task: string): boolean {
    if (this.#stop) this.mender ??= task;
    return this.mender === task;
  }

  recordEnd(attempt: Attempt): void {
    if (!this.failure || attempt.task !== this.mender || reportOf(attempt)?.status === "open") return;
    const advice = 'Mend it, or run the task that does. "coppice check" tries it again.';
    const outlook =
      endingOf(attempt)?.outcome === "proposed"
        ? `until the pull request of ${attempt.task} is merged.`
        : `and ${attempt.task} has not changed that. ${advice}`;
    this.stick(`The check fails on ${attempt.target} itself, ${outlook}\n${this.failure.detail}`);
  }
}
