/** Names one process for good: its id alone could be reused by another. */
export interface ProcessIdentity {
  host: string;
  pid: number;
  /** The system's record of when it started. Compared, never interpreted. */
  started: string;
}
