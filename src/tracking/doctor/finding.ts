export interface Finding {
  kind:
    | "damaged_database"
    | "bad_setting"
    | "broken_file"
    | "missing_file"
    | "orphan_file"
    | "orphan_state"
    | "dangling_link"
    | "cycle"
    | "stale_lease"
    | "unrecorded_landing";
  /** The task concerned, if there is one. */
  id: string | null;
  message: string;
  /** What fixing does. Null when a person must decide, and the message then says how. */
  fix: string | null;
  fixed: boolean;
}

/** A finding, with the means to fix it. */
export interface Diagnosis extends Pick<Finding, "kind" | "message"> {
  id?: string;
  repair?: { description: string; apply(): void };
}
