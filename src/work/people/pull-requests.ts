import { type OpenPullRequest, standingWith } from "../../model/delivery.ts";
import type { Need } from "../../model/report.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { openAttemptAt } from "../../platform/store/attempts.ts";
import { knownPullRequests } from "../../platform/store/pull-requests.ts";
import { readState } from "../../platform/store/state.ts";

/** The open pull requests as they were last seen, with what this clone now knows of their tasks. */
export function pullRequestsNow({ db }: Workspace, needs: Need[]): OpenPullRequest[] {
  const needy = new Set(needs.map(({ id }) => id));
  const isRevised = (id: string) => readState(db, id)?.status === "open" || openAttemptAt(db, id) !== undefined;
  return knownPullRequests(db).map((pull) => {
    const hold = pull.tasks.some((id) => needy.has(id))
      ? "held"
      : pull.tasks.some(isRevised)
        ? "changes_requested"
        : undefined;
    return { ...pull, standing: standingWith(pull.standing, hold) };
  });
}
