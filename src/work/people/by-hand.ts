import { setTimeout as sleep } from "node:timers/promises";
import { type Attempt, branchFor, NATIVE, RUN_ACTOR, refsFor } from "../../model/attempt.ts";
import { endingOf, holderOf, isWaiting, landedAs, reportOf } from "../../model/attempt-state.ts";
import { destinationOf } from "../../model/delivery.ts";
import { CoppiceError, messageOf } from "../../model/errors.ts";
import { randomId } from "../../model/ids.ts";
import { named, ownWords } from "../../model/shareable.ts";
import { isFinished, type Task } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import { setRefs } from "../../platform/git/plumbing.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { requireSandbox } from "../../platform/sandbox/availability.ts";
import { insertAttempt, moveAttempt, openAttemptAt, updateAttempt } from "../../platform/store/attempts.ts";
import { readAgentMessage } from "../../platform/worktrees/agent-message.ts";
import { heldError } from "../../tracking/tasks/claim.ts";
import { applyVerb, stateOf } from "../../tracking/tasks/status-change.ts";
import { verbsBetween } from "../../tracking/trackers/moves.ts";
import { takeWork, workIn } from "../attempts/branches.ts";
import { decideOnWork } from "../attempts/decide.ts";
import { unresolvedIn } from "../attempts/local/carry.ts";
import { clearUpAfter, recover } from "../attempts/recovery.ts";
import { openRun, type Run } from "../attempts/run.ts";
import {
  attemptsAfter,
  findTaken,
  isOvertaken,
  isShared,
  makeTaken,
  removeIfSpent,
  snapshotOf,
  type Taken,
} from "../attempts/taken-worktree.ts";
import { targetAfter } from "../landing/preflight.ts";
import { checkAfter } from "./later-check.ts";
import { openSubject, type Subject } from "./subject.ts";

/** An agent is given time to stop, and its work to be saved. A fleet worker may take longer to hand that in. */
const HAND_OVER_MS = 90_000;

export interface TakenTask {
  task: Task;
  path: string;
  /** Files in which the earlier work conflicts with what has landed since. */
  conflicts: string[];
}

export interface LandedByHand {
  task: Task;
  target: string;
  commit: string;
}

/** Stops the task's agent, holds the task for the person, and gives them a worktree with its latest work. */
export async function take(workspace: Workspace, reference: string, signal: AbortSignal): Promise<TakenTask> {
  const subject = await openSubject(workspace, reference);
  const settings = requireSettings(workspace.root);
  await requireSandbox(settings);
  requireNoPullRequest(subject);
  const target = await targetAfter(workspace, subject.attempts().at(-1));
  await seize(workspace, subject);
  const last = subject.attempts().at(-1);
  if (last) updateAttempt(workspace.db, last.id, { isReopened: true });
  let taken = findTaken(workspace, subject.id);
  if (!taken || isOvertaken(workspace, taken) || metConflict(workspace, taken)) {
    const run = openRun({ ...subject, workspace, settings, check: undefined, target, signal, emit() {} });
    taken = await takeAfresh(run, subject, taken).finally(() => clearUpAfter(workspace, run.supervisor));
  }
  const { commit } = await snapshotOf(workspace, taken);
  const conflicts = commit ? await unresolvedIn(workspace.root, commit) : [];
  return { task: await subject.read(), path: taken.order.worktree, conflicts };
}

/** In a new folder, on the target as it now is. The old one goes only after that, and only if nothing would be lost. */
async function takeAfresh(run: Run, subject: Subject, old: Taken | undefined): Promise<Taken> {
  const { workspace } = run;
  const snapshot = old && (await snapshotOf(workspace, old));
  const isLatest = old && snapshot && !isOvertaken(workspace, old);
  const earlier = unlandedWork(subject);
  const { commit } = isLatest ? snapshot : ((earlier && (await takeWork(workspace, earlier)).work) ?? {});
  const attempt = isLatest ? old.order.attempt : earlier?.id;
  const taken = await makeTaken(run, subject.id, commit && attempt ? { attempt, commit } : undefined);
  if (earlier) updateAttempt(workspace.db, earlier.id, { takenFor: subject.id });
  if (old && snapshot)
    await removeIfSpent(workspace, old, snapshot, !(isLatest || (await isShared(workspace, old, snapshot))));
  return taken;
}

function metConflict(workspace: Workspace, taken: Taken): boolean {
  const last = attemptsAfter(workspace, taken).at(-1);
  return last !== undefined && endingOf(last)?.outcome === "conflict";
}

/** Checks and lands the task's latest work, from the person's worktree or else its branch. It passes no verdict on what would hold the work. */
export async function landByHand(workspace: Workspace, reference: string, signal: AbortSignal): Promise<LandedByHand> {
  const subject = await openSubject(workspace, reference);
  const { id } = subject;
  await requireSandbox(requireSettings(workspace.root));
  await recover(workspace);
  const open = openAttemptAt(workspace.db, id);
  if (open && holderOf(open))
    throw new CoppiceError(
      "held",
      open.by === undefined
        ? `A run is working on ${id}. ${suggestion("take", id)} stops its agent.`
        : `${id} is being landed already.`,
    );
  if (!open) requireUnfinished(await subject.read());
  const taken = await takenWithLatest(workspace, id);
  // One that was cut short may have moved the target already. Otherwise the worktree has the latest work.
  const isLatest = open && (!taken || (open.by !== undefined && open.state.name === "reporting"));
  const waiting = isLatest ? open : await submit(workspace, subject, taken);
  const submodules = waiting.work?.submodules ?? [];
  if (submodules.length > 0)
    throw new CoppiceError(
      "refused",
      `The work changes the submodule ${submodules.join(", ")}. Push its commit there, and then run ${suggestion("accept", id)}.`,
    );
  try {
    const attempt = await decideOnWork(workspace, waiting, { verb: "land", signal });

    return { task: await subject.read(), target: destinationOf(attempt), commit: landedAs(attempt) ?? "" };
  } catch (error) {
    if (taken && (await subject.read()).status === "blocked") await seize(workspace, subject);
    if (!taken || !metConflict(workspace, taken)) throw error;
    throw new CoppiceError(
      "refused",
      `${messageOf(error)}\n${suggestion("take", id)} gives you the work on top of those changes, with conflict markers.`,
    );
  }
}

/** The person's worktree, unless an agent has gone on from it. If both have, neither is the latest. */
async function takenWithLatest(workspace: Workspace, id: string): Promise<Taken | undefined> {
  const taken = findTaken(workspace, id);
  if (!taken || !isOvertaken(workspace, taken)) return taken;
  if (await isShared(workspace, taken, await snapshotOf(workspace, taken))) return undefined;
  throw new CoppiceError(
    "refused",
    `Work on ${id} has gone on without your last edits in ${taken.order.worktree}. ${suggestion("take", id)} gives you that work in a new folder, to which you can copy them.`,
  );
}

/** Makes the work an attempt of the person's own, which waits to be checked. */
async function submit(workspace: Workspace, subject: Subject, taken: Taken | undefined): Promise<Attempt> {
  const { root, db } = workspace;
  const { id: task, source, tracker } = subject;
  requireNoPullRequest(subject);
  const earlier = unlandedWork(subject);
  const isDisowned = earlier && (endingOf(earlier)?.outcome === "rejected" || reportOf(earlier)?.isQuestion);
  if (!taken && isDisowned)
    throw new CoppiceError(
      "refused",
      `The last work on ${task} was rejected, or stopped at a question. To land it all the same, first ${suggestion("take", task)}.`,
    );
  const saved = taken
    ? await snapshotOf(workspace, taken)
    : earlier && { ...(await takeWork(workspace, earlier)).work, kept: undefined };
  const commit = saved?.commit;
  if (!commit)
    throw new CoppiceError(
      "refused",
      `${task} has no work to land. ${taken ? `Change something in ${taken.order.worktree}` : `Begin with ${suggestion("take", task)}`}.`,
    );
  const unresolved = await unresolvedIn(root, commit);
  if (unresolved.length > 0)
    throw new CoppiceError(
      "refused",
      `Conflict markers are still in ${unresolved.join(", ")}. Resolve them, and land again.`,
    );

  await seize(workspace, subject);
  const { title, kind } = await subject.read();
  const last = subject.attempts().at(-1);

  const id = randomId("a");
  const attempt: Attempt = {
    ...{
      id,
      source: last?.source ?? source,
      task,
      title,
      kind,
      tasks: [task],
      role: "work",
      by: workspace.actor(),
      kept: saved.kept,
    },
    state: { name: "awaiting", reason: "a person has finished it" },
    number: (last?.number ?? 0) + 1,
    target: taken?.target ?? last?.target ?? "",
    ...{ route: last?.route, proposal: last?.proposal },
    check: checkAfter(root, last, requireSettings(root).verify),
    base: taken?.order.base ?? earlier?.base,
    work: await workIn(root, commit, branchFor({ task, id })),
    said: { commitMessage: (taken && readAgentMessage(taken.order.worktree)) ?? earlier?.said?.commitMessage },
    usage: {},
    startedAt: Date.now(),
  };
  await setRefs(
    root,
    refsFor(attempt).map((ref) => [ref, commit]),
  );
  db.transaction(() => {
    insertAttempt(db, attempt);
    if (source === NATIVE) applyVerb(workspace, task, "submit", { actor: workspace.actor() });
  });
  if (source !== NATIVE) for (const status of ["open", "review"] as const) await tracker.setTaskStatus(task, status);
  return attempt;
}

/** Takes the task from whichever run has it, and waits until that has saved the work. */
async function seize(workspace: Workspace, subject: Subject): Promise<void> {
  const { db } = workspace;
  const { id, source, tracker } = subject;
  const { status } = requireUnfinished(await subject.read());
  if (source === NATIVE) claimForGood(workspace, id);
  else {
    // Other trackers have no claim that Coppice could make in a person's name.
    if (status === "failed") await tracker.setTaskStatus(id, "open");
    await tracker.setTaskStatus(id, "blocked", ownWords`${named(workspace.actor())} is working on it by hand.`);
  }
  for (const deadline = Date.now() + HAND_OVER_MS; ; await sleep(50)) {
    await recover(workspace);
    const open = openAttemptAt(db, id);
    if (!open) break;
    if (isWaiting(open.state) || (open.state.name === "reporting" && !holderOf(open)))
      moveAttempt(db, open, {
        name: "ended",
        ending: "ending" in open.state ? open.state.ending : { outcome: "withdrawn" },
      });
    if (Date.now() > deadline)
      throw new CoppiceError("busy", `The run has yet to let go of ${id}. Try again in a moment.`);
  }
}

function requireNoPullRequest({ id, attempts }: Subject): void {
  const last = attempts().at(-1);
  if (!last?.proposal || !(last.proposal.round || landedAs(last))) return;
  throw new CoppiceError(
    "refused",
    `The work on ${id} is on the branch ${last.proposal.branch}, for its pull request. Push yours there.`,
  );
}

function requireUnfinished(task: Task): Task {
  const { id, status } = task;
  if (!isFinished(status)) return task;
  throw new CoppiceError(
    "invalid_transition",
    `${id} is ${status}. To take its work back, use ${suggestion("undo", id)}.`,
  );
}

/** With no lease, since nobody renews one while they think. */
function claimForGood(workspace: Workspace, id: string): void {
  const actor = workspace.actor();
  workspace.db.transaction(() => {
    const state = stateOf(workspace.db, id);
    if (state.status === "in_progress" && state.assignee === actor && state.leaseUntil === null) return;
    if (state.status === "in_progress" && ![RUN_ACTOR, actor, null].includes(state.assignee))
      throw heldError(id, state, `${suggestion("release", id, "--force")} overrules them.`);
    for (const verb of verbsBetween(state.status, "open")) applyVerb(workspace, id, verb, { actor, event: "take" });
    applyVerb(workspace, id, "claim", { actor });
  });
}

function unlandedWork({ attempts }: Subject): Attempt | undefined {
  const all = attempts();
  return all.slice(all.findLastIndex(landedAs) + 1).findLast(({ work }) => work?.branch);
}
