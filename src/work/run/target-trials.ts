import { isSandboxAdvice, keyLines } from "../../model/key-lines.ts";
import type { Run } from "../attempts/run.ts";
import { tryTarget } from "../attempts/try-target.ts";

/** Tries the target before any agent is paid for, and again if it was failing and someone has moved it. */
export class TargetTrials {
  readonly #run: Run;
  #hasTried = false;

  constructor(run: Run) {
    this.#run = run;
  }

  async tryIfDue(wantsAgent: boolean): Promise<void> {
    const { health, target, signal, emit } = this.#run;
    if (health.isStuck || !(health.failure || (wantsAgent && !this.#hasTried))) return;
    const tip = await target.tip();
    if (health.failure?.commit === tip) return;
    this.#hasTried = true;
    emit({ type: "trial" });
    const failed = (await tryTarget(this.#run, tip, true)).find(({ ok }) => !ok);
    if (signal.aborted) return;
    if (!failed) health.passes();
    // No agent can mend what the sandbox forbids.
    else if (failed.name === "check" && !failed.detail.split("\n").some(isSandboxAdvice)) {
      health.fails(tip, failed.detail);
      const message = `The check fails on ${target.name} before any work, so one task is tried at a time, in case it is the mend.`;
      emit({ type: "notice", message: [message, ...keyLines(failed.detail).map((line) => `  ${line}`)].join("\n") });
    } else {
      const advice = failed.name === "setup" ? " Say how with setup or copy in the settings." : "";
      health.stick(`No agent was started, since no work could land.${advice} ${failed.detail}`);
    }
  }
}
