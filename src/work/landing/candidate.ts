import type { Merge } from "../../model/merge.ts";
import type { Made, Refusal } from "./check-worktree.ts";
import type { Inspector, Objection, Scrutiny } from "./inspector.ts";
import type { MessageDraft } from "./message.ts";

export interface Candidate extends Scrutiny {
  task: string;
  /** The files that it changes. */
  paths: string[];
  message: MessageDraft;
  /** Asked at the last moment, since the task may have been called off during the check. */
  isWanted(): Promise<boolean>;
  /** It has been put on top of the target, or of the work ahead of it, with these merged for it. */
  onStacked(merged: Merge[]): void;
}

export type LandingResult =
  /** `checkedTree` is given for the last of a batch, which is the one that was checked. */
  | { outcome: "landed"; commit: string; checkedTree?: string | undefined }
  | { outcome: Refusal["outcome"] | Objection["outcome"] | "held" | "withdrawn" | "interrupted"; detail: string };

/** A candidate while it is in the queue. */
export interface Entry extends Candidate {
  resolve(result: LandingResult): void;
  reject(error: unknown): void;
  /** Counts arrivals. */
  number: number;
  /** How often the target has moved between its check and its landing. */
  overtaken: number;
  /** Shared by the entries that are to be checked apart from all others, to find which of them is at fault. */
  party?: { inspector: Inspector } | undefined;
  /** The files in which it conflicts with work ahead of it. It is not to blame unless that work lands. */
  contested: string[];
  /** It could not be committed on top of other work, and is not to blame until it stands first. */
  mustStandFirst?: boolean;
  /** How much of its checking was thrown away, to begin again with more urgent work. */
  yieldedMs: number;
  /** It is likely to be why its batch failed the earlier judges. `passedBy` counts the batches that have landed since. */
  suspicion?: { passedBy: number } | "cleared";
}

export interface Stacked extends Made {
  entry: Entry;
  parent: string;
}
