import type { Attempt } from "../../model/attempt.ts";
import type { DeliveryRoute } from "../../model/delivery.ts";

export type RunMode = "running" | "paused" | "watching";

/** What a run tells whoever is watching. The same facts are in the database, for watchers in other processes. */
export type RunEvent =
  /** It is on record, and has found nothing to refuse. */
  | { type: "open"; run: string }
  /** `jobs` is absent when it is however many slots the workers have. */
  | {
      type: "start";
      target: string;
      route: DeliveryRoute | undefined;
      verify: string | undefined;
      jobs: number | undefined;
    }
  /** It is trying the target by itself, before any agent starts. */
  | { type: "trial" }
  | { type: "progress"; finished: number; total: number }
  /** The attempt has begun a step. */
  | { type: "state"; attempt: Attempt }
  /** What its agent is doing now. */
  | { type: "activity"; attempt: Attempt; text: string }
  /** The attempt is over, or has been left to wait. */
  | { type: "end"; attempt: Attempt }
  /** It has begun or ceased to start attempts. */
  | { type: "mode"; mode: RunMode }
  /** What has become of a task's own pull request. */
  | {
      type: "pull_request";
      task: { id: string; title: string };
      url: string;
      news: "opened" | "sent back" | "merged" | "closed";
    }
  | { type: "notice"; message: string };
