import type { OpenPullRequest } from "./delivery.ts";
import type { Usage } from "./usage.ts";

/** In the order in which they are shown. */
export const NEEDS = ["question", "review", "held", "failed", "blocked"] as const;

/** A task with which nothing more happens until a person acts. */
export interface Need {
  id: string;
  title: string;
  reason: (typeof NEEDS)[number];
  /** The question, the lines that failed, or why it is held. It may hold what was printed, so it stays on this machine. */
  detail: string;
  /** Answers that a question offers. */
  options?: string[];
  /** The attempt that it comes of, if any. */
  attempt?: string;
  /** A command. */
  next: string;
}

/** Each completes "The task …". */
export const NEED_WORDS: Record<Need["reason"], string> = {
  question: "asks",
  review: "waits for your review",
  held: "cannot land yet",
  failed: "failed",
  blocked: "is blocked",
};

export interface LandedTask {
  id: string;
  title: string;
  commit: string;
  /** False where the agent said that no change was needed. */
  changed: boolean;
}

/** What has happened since a person last looked, and what they must do. */
export interface Report {
  /** ISO 8601. Null if there has been no run. */
  since: string | null;
  landed: LandedTask[];
  /** However long they have waited. */
  needsYou: Need[];
  running: { id: string; title: string; stage: string; run: string }[];
  /** As a run or `sync` last saw them. */
  pullRequests: OpenPullRequest[];
  /** The folders that `take` has given, with work that has not landed. */
  taken: { id: string; path: string }[];
  usage: Usage;
  attempts: number;
  /** Why the last run ended before it had done all that it could. */
  stopped: string | null;
}
