import { messageOf } from "../../model/errors.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import { SETTINGS_FILE } from "../../platform/project/paths.ts";
import { isWithin } from "../../platform/worktrees/saved-work.ts";
import type { Assignment, Ending } from "./assignment.ts";
import type { Claim } from "./claim.ts";
import { isOvertaken } from "./conclude.ts";
import { land, landParked } from "./land.ts";
import { review } from "./review.ts";
import type { Crew } from "./turn.ts";
import { doWork } from "./work.ts";

/** The steps of an attempt, from its claim to its ending. `onAgentsDone` says that it needs its slot no more. */
export async function carryOut(crew: Crew, claim: Claim, graph: TaskGraph, onAgentsDone: () => void): Promise<Ending> {
  const { assignment } = claim;
  const early =
    (await mark(assignment, "in_progress")) ??
    (await doWork(crew, claim, graph)) ??
    (await submit(assignment)) ??
    (await approve(crew, assignment));
  onAgentsDone();
  return early ?? land(assignment, assignment.attempt.commit);
}

/** The steps that a parked attempt has left. */
export async function carryOn(crew: Crew, assignment: Assignment, onAgentsDone: () => void): Promise<Ending> {
  const isUnreviewed = assignment.attempt.stage === "reviewing";
  const early = isUnreviewed ? await approve({ ...crew, review: crew.review ?? "human" }, assignment) : undefined;
  onAgentsDone();
  return early ?? landParked(assignment);
}

/** Tells the tracker that the attempt's tasks have this status, unless one was taken away first. */
async function mark(assignment: Assignment, status: "in_progress" | "review"): Promise<Ending | undefined> {
  const { run, attempt } = assignment;
  try {
    for (const id of attempt.tasks) await run.tracker.setTaskStatus(id, status);
    assignment.isMarked = true;
    return undefined;
  } catch (error) {
    if (isOvertaken(error)) return { outcome: "withdrawn", detail: messageOf(error) };
    throw error;
  }
}

async function submit(assignment: Assignment): Promise<Ending | undefined> {
  return (await assignment.isWanted()) ? mark(assignment, "review") : assignment.calledOff;
}

async function approve(crew: Crew, assignment: Assignment): Promise<Ending | undefined> {
  if (crew.review === "human") return { parked: "awaiting", detail: "it needs a person's review" };
  const ending = crew.review === "agent" ? await review(crew, assignment) : undefined;
  if (ending) return ending;
  // The settings say what the check is, so no agent may approve a change to them.
  const changesSettings = isWithin(
    SETTINGS_FILE,
    (assignment.attempt.paths ?? []).map((path) => path.toLowerCase()),
  );
  return changesSettings
    ? { parked: "awaiting", detail: `a change to ${SETTINGS_FILE} needs a person's review` }
    : undefined;
}
