/** Why a finished task's work is not on the branch at hand, and so holds up what waits for it there. */
export interface Absence {
  /** The task whose work it is. For a project, one of those under it. */
  task: string;
  /** `dropped`: it was on this branch, which has since been reset or rewritten. */
  reason: "elsewhere" | "unpulled" | "unpushed" | "reverted" | "dropped";
  /** The branch that it landed on. */
  branch: string;
  /** The commit that reverted it. */
  by?: string | undefined;
}

/** In words that follow "its work". */
export function describeAbsence({ reason, branch, by }: Absence): string {
  switch (reason) {
    case "elsewhere":
      return `is on ${branch}, and not on this branch`;
    case "unpulled":
      return `is on ${branch}, and this clone has yet to pull it`;
    case "unpushed":
      return `is on ${branch} in this clone, and has not been pushed`;
    case "reverted":
      return `was reverted${by ? ` by ${by.slice(0, 10)}` : ""}`;
    case "dropped":
      return `is no longer on ${branch}`;
  }
}
