import type { Identified } from "./identify.ts";
import type { Baseline, TaskVersion } from "./merge.ts";

/** What an import will do to one task. */
export interface Planned extends Identified {
  /** What the source says, which is the base of the next import's merge. */
  said: Baseline;
  before: Required<TaskVersion> | undefined;
  after: TaskVersion;
}
