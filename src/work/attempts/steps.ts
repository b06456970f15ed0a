import type { Attempt } from "../../model/attempt.ts";
import type { Ending } from "../../model/attempt-state.ts";
import { hasCode, messageOf } from "../../model/errors.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import type { ActiveAttempt, Conclusion } from "./active-attempt.ts";
import { type Claim, workOn } from "./claim.ts";
import { isOvertaken } from "./conclude.ts";
import { land, landUnlessLanded } from "./land.ts";
import { recordSavedWork } from "./recovery.ts";
import { hasUsedFreeConflicts } from "./retries.ts";
import { review } from "./review.ts";
import { needsOnlyMerging, takeWholeChange } from "./round.ts";
import { assess } from "./scrutiny.ts";
import type { AgentPool } from "./turn.ts";
import { doWork } from "./work.ts";

/** The steps of an attempt, from its claim to its conclusion. `onAgentsDone` says that only the landing is left. */
export async function carryOut(
  agents: AgentPool,
  claim: Claim,
  graph: TaskGraph,
  onAgentsDone: () => void,
): Promise<Conclusion> {
  const { active } = claim;
  const isMerge = needsOnlyMerging(claim);
  const early =
    (await mark(active, "in_progress")) ??
    (await (isMerge ? takeWholeChange(active) : doWork(agents, claim, graph))) ??
    (await submit(active)) ??
    (isMerge ? undefined : await approve(agents, active));
  if (!early) onAgentsDone();
  return noted(agents, active, early ?? (await land(active)));
}

/** The steps that an adopted attempt has left. */
export async function carryOn(agents: AgentPool, active: ActiveAttempt, onAgentsDone: () => void): Promise<Conclusion> {
  const isUnreviewed = active.attempt.state.name === "reviewing";
  const early = isUnreviewed ? await approve({ ...agents, review: agents.review ?? "human" }, active) : undefined;
  if (!early) onAgentsDone();
  return noted(agents, active, early ?? (await landUnlessLanded(active)));
}

/** Work that has landed needs its folder no more, and a task that keeps losing races must come to an end. */
function noted({ unlanded }: AgentPool, { run, attempt }: ActiveAttempt, conclusion: Conclusion): Conclusion {
  if (!("outcome" in conclusion)) return conclusion;
  if (conclusion.landed) unlanded.delete(attempt.task);
  const isCharged = conclusion.outcome === "conflict" && hasUsedFreeConflicts(workOn(run, attempt.task));
  return isCharged ? { ...conclusion, usesRetry: true } : conclusion;
}

/** An error ends the attempt that met it, and finished work waits for another try. Some errors would meet every attempt. */
export async function afterError({ run, attempt }: ActiveAttempt, error: unknown): Promise<Conclusion> {
  const { state } = attempt;
  if (hasCode(error, "unauthorised", "unavailable", "storage", "busy", "ENOSPC")) throw error;
  if (state.name === "reviewing" || state.name === "checking")
    return { name: "parked", next: state.name, reason: messageOf(error) };
  await recordSavedWork(run.workspace, attempt);
  return { outcome: "error", detail: messageOf(error) };
}

/** Tells the tracker that the attempt's tasks have this status, unless one was taken away first. */
async function mark(active: ActiveAttempt, status: "in_progress" | "review"): Promise<Ending | undefined> {
  const { run, attempt } = active;
  try {
    for (const id of attempt.tasks) await run.tracker.setTaskStatus(id, status);
    active.isMarked = true;
    return undefined;
  } catch (error) {
    if (isOvertaken(error)) return { outcome: "withdrawn", detail: messageOf(error) };
    throw error;
  }
}

async function submit(active: ActiveAttempt): Promise<Ending | undefined> {
  return (await active.isWanted()) ? mark(active, "review") : active.calledOff;
}

async function approve(agents: AgentPool, active: ActiveAttempt): Promise<Conclusion | undefined> {
  const { attempt } = active;
  const needsReview = agents.review === "agent" || (agents.review === undefined && (await isBareClaim(active)));
  const conclusion = needsReview ? await review(agents, active) : undefined;
  if (conclusion || (agents.review !== "human" && !attempt.work?.submodules?.length)) return conclusion;

  // Their verdict allows whatever the work does, so they are told of it first.
  const { forbidden, concerns } = await assess(active);
  if (forbidden.length > 0) return { outcome: "forbidden", detail: forbidden.join("\n") };
  return {
    name: "awaiting",
    reason: [describeSubmodules(attempt) ?? "it needs a person's review", ...concerns.map(({ detail }) => detail)].join(
      "\n",
    ),
  };
}

/** A model's word that no change is needed stands only if the task's own check, or a second agent, bears it out. */
async function isBareClaim(active: ActiveAttempt): Promise<boolean> {
  const { work, turn, proposal } = active.attempt;
  // In a pull request, whoever asked for the change judges the answer.
  return !work && !proposal?.round && !turn?.isCommand && (await assess(active)).proofs.length === 0;
}

function describeSubmodules({ work }: Attempt): string | undefined {
  if (!work?.submodules?.length) return undefined;
  return `it changes the submodule ${work.submodules.join(", ")}, where its commit is on the branch ${work.branch}. Push that first, and run "git submodule update" once it has landed`;
}
