import type { OpenPullRequest } from "./delivery.ts";
import type { LandedTask, Need } from "./report.ts";
import type { Status } from "./task.ts";
import type { Usage } from "./usage.ts";

export interface RunSummary {
  run: string;
  target: string;
  /** Present when the target is this remote's branch. */
  remote?: string;
  /** Whether every task in the run's scope is finished, or waits only for a pull request to be merged. */
  complete: boolean;
  /** Why the run ended before it had done all that it could. */
  stopped: string | null;
  /** False when work landed with no check. */
  checked: boolean;

  landed: LandedTask[];
  /** Those of the unfinished tasks that wait for a person. */
  needsYou: Need[];
  /** Checks that failed and then passed with nothing changed, with the lines that told of the failure. */
  flaky: { id: string; title: string; lines: string[] }[];
  unfinished: { id: string; title: string; status: Status; reason: string; lines: string[] }[];
  /** Branches that hold work which has not landed. */
  unlanded: { id: string; title: string; branch: string }[];
  attempts: number;
  usage: Usage;
  durationMs: number;
  /** Only with `--pr`. Null if there was nothing to deliver, or the run was interrupted. */
  pullRequest?: { number: number; url: string } | null;
  /** Only with `--pr-per-task`: those that are open. */
  pullRequests?: OpenPullRequest[];
}
