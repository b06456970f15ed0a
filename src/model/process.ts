/** Names one process for good: its id alone could be reused by another. */
export interface ProcessIdentity {
  /** Where its id has a meaning. On Linux, each container counts its processes apart. */
  namespace?: string;
  pid: number;
  /** The system's record of when it started. Compared, never interpreted. */
  started: string;
}
