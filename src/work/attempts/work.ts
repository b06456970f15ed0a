import { type Attempt, branchFor, describeKept, type Kept, refsFor } from "../../model/attempt.ts";
import type { Ending, Outcome } from "../../model/attempt-state.ts";
import { hasCode, messageOf } from "../../model/errors.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import { finishOrder } from "../../model/graph/task-groups.ts";
import { named, ownWords, type Shareable } from "../../model/shareable.ts";
import { keepTail } from "../../model/text.ts";
import type { TaskBrief, TreeTask } from "../../model/tracker.ts";
import type { Settings } from "../../platform/project/settings.ts";
import { takeWork, workIn } from "./branches.ts";
import type { Claim } from "./claim.ts";
import { askedEnding } from "./conclude.ts";
import type { AgentChoice, Job, JobResult } from "./executor.ts";
import { workPrompt } from "./prompt.ts";
import { planRetry } from "./retries.ts";
import { isContinuedBy } from "./round.ts";
import { type Run, taskFoldersOf } from "./run.ts";
import { findTaken, handOver, isOvertaken } from "./taken-worktree.ts";
import { type AgentPool, takeTurn } from "./turn.ts";

const OUTCOMES: Record<Exclude<JobResult["outcome"], "finished">, Outcome> = {
  failed: "agent_failed",
  timed_out: "timed_out",
  cancelled: "interrupted",
  rate_limited: "rate_limited",
  unavailable: "unavailable",
  code_gone: "code_gone",
};

/** In the answer to `reminderFor`. A false alarm only has a person look. */
const UNFINISHED =
  /\bunfinished\b|\bincomplete\b|(\bnot|n['’]t)( yet| quite| fully)? (finish(ed)?|done|complete(d)?)\b|\b(could ?n[o'’]t|unable to|was ?n[o'’]t able to) (finish|complete)|^\W*no\b(?! (further|more|other|changes?)\b)/i;

/** Has an agent do the claimed tasks. Gives no ending if there is then work to be landed. */
export async function doWork(agents: AgentPool, claim: Claim, graph: TaskGraph): Promise<Ending | undefined> {
  const { active, group, briefs, earlier } = claim;
  const { run } = active;
  const usual = chooseAgent(run.settings, [group.task, ...group.members], briefs);
  try {
    if (usual.agent !== undefined) agents.executor.checkAgents([usual.agent]);
  } catch (error) {
    if (!hasCode(error, "usage", "agent_missing")) throw error;
    const words = ownWords`It asks for the agent "${named(usual.agent ?? "")}", which cannot be started.`;
    return { outcome: "gave_up", detail: messageOf(error), words };
  }

  const { choice, resumable } = planRetry(run.settings, usual, earlier);
  // The target may move a long way meanwhile.
  await agents.pace.outages.waitFor(choice, active.signal);
  agents.unlanded.add(group.task.id);
  const [base, carry, briefing] = await Promise.all([active.target.tip(), latestWork(claim), workPrompt(claim, graph)]);
  active.update({ base });
  if (earlier.length === 0) for (const brief of briefs) tryProofEarly(run, brief, base);
  const anchors = briefs.flatMap((brief) => brief.anchors);

  const needsAnchors = briefs.every((brief) => brief.anchors.length > 0);
  const result = await takeTurn(agents, active, {
    ...briefing,
    anchors,
    needsAnchors,
    base,
    carry,
    keptBy: earlier.findLast(({ kept, work }) => kept && !work)?.id,
    refs: refsFor(active.attempt),
    protect: taskFoldersOf(run),
    resumable,
    ...choice,
  });

  const summary = result.outcome === "finished" ? keepTail(result.detail, 2000) : undefined;
  const { usage, commit, kept, leftOut } = result;
  const work = commit === undefined ? undefined : await workIn(run.workspace.root, commit, branchFor(active.attempt));
  active.update({ usage, work, kept, said: { summary, commitMessage: result.commitMessage } });
  if (kept) mentionKept(run, group.task.id, kept);
  if (leftOut.length > 0) {
    const message = `${group.task.id}: tasks change only through Coppice, so the agent's edits to ${leftOut.join(", ")} were left out.`;
    run.emit({ type: "notice", message });
  }
  // A question stands even if the run is then interrupted.
  const calledOff =
    active.calledOff?.outcome === "interrupted" && active.attempt.said?.question ? undefined : active.calledOff;
  return calledOff ?? faultIn(active.attempt, result) ?? (await splitOrEmpty(agents, claim));
}

/** The task's own choice comes first, then that of one of its labels. Without either, it is the run's. */
export function chooseAgent(settings: Settings, tasks: TreeTask[], briefs: TaskBrief[]): AgentChoice {
  const byLabel = tasks.flatMap(({ labels }) => labels).filter((label) => Object.hasOwn(settings.labels, label));
  const choices = [...briefs.map(({ data }) => data), ...byLabel.map((label) => settings.labels[label])];
  const { agent, model } = choices.find((choice) => choice?.agent ?? choice?.model) ?? {};
  return { agent, model };
}

/** That of the last attempt, unless a person has gone on from it by hand and then given the task back. */
async function latestWork({ active: { run, attempt }, earlier }: Claim): Promise<Job["carry"]> {
  const { workspace } = run;
  const last = earlier.findLast((each) => each.work?.branch && isContinuedBy(each, attempt));
  const taken = (last ?? attempt).tasks
    .flatMap((id) => findTaken(workspace, id) ?? [])
    .find((each) => attempt.tasks.includes(each.task) && !isOvertaken(workspace, each));
  const byHand = taken && (await handOver(workspace, taken));
  if (byHand)
    run.emit({
      type: "notice",
      message: `${attempt.task}: its agent goes on from your edits in ${taken.order.worktree}.`,
    });
  const { commit = attempt.proposal?.round?.whole } = byHand ?? (last && (await takeWork(workspace, last)).work) ?? {};
  return commit === undefined ? undefined : { attempt: (last ?? attempt).id, commit };
}

function faultIn(
  { said: { gaveUp, question, wasReminded, resolutions } = {} }: Attempt,
  { outcome, detail, unresolved }: JobResult,
): Ending | undefined {
  if (question) return askedEnding(question);
  if (gaveUp) return { outcome: "gave_up", detail: gaveUp.message };
  if (outcome !== "finished") return { outcome: OUTCOMES[outcome], detail };
  if (wasReminded && !resolutions && UNFINISHED.test(detail))
    return gaveUpWith(ownWords`The agent says that it has not finished.`, detail);
  if (unresolved.length === 0) return undefined;
  return { outcome: "conflict", usesRetry: true, detail: `Conflict markers are still in ${unresolved.join(", ")}.` };
}

/** Notes which tasks have come to wait for others. With no change, only that or a resolution excuses the agent. */
async function splitOrEmpty(agents: AgentPool, { active }: Claim): Promise<Ending | undefined> {
  const { task, tasks, work, turn, said: { resolutions = {}, summary } = {} } = active.attempt;
  const graph = await agents.graph.fresh();
  await active.notice(graph);
  if (active.calledOff) return active.calledOff;
  const finishing = finishOrder(graph, task, ({ id }) => tasks.includes(id)).map(({ id }) => id);
  const waiting = tasks.filter((id) => !finishing.includes(id));
  if (tasks.length > 1 || waiting.length > 0) active.update({ tasks: [...finishing, ...waiting], waiting });

  if (work !== undefined || finishing.some((id) => resolutions[id]) || (finishing.length > 0 && resolutions[task])) {
    return undefined;
  }
  if (active.attempt.proposal?.round) return undefined;
  if (waiting.length > 0) return { outcome: "split", detail: "It now waits for other tasks." };
  // Asked twice, it would do the same. Its last words are often a question.
  if (!turn?.isCommand)
    return gaveUpWith(ownWords`The agent changed nothing, and did not say whether it had finished.`, summary);
  return {
    outcome: "no_change",
    detail: `The agent changed nothing, and did not say that no change is needed.\n${summary ?? ""}`.trim(),
  };
}

function gaveUpWith(words: Shareable, lastWords = ""): Ending {
  return { outcome: "gave_up", words, detail: `${words}\n${lastWords}`.trim() };
}

/** A build folder turns up in every attempt, so each path is mentioned once in a run. `log` has them all. */
function mentionKept({ mentioned, emit }: Run, task: string, kept: Kept): void {
  const paths = [...kept.files, ...kept.tooLarge];
  if (kept.repositories.length > 0 || paths.some((path) => !mentioned.has(path)))
    emit({ type: "notice", message: `${task}: ${describeKept(kept)}` });
  for (const path of paths) mentioned.add(path);
}

/** A check that passes before any work is done proves nothing about it. The agent does not wait to find out. */
function tryProofEarly({ queue, checkWorktree, emit }: Run, { id, verify }: TaskBrief, base: string): void {
  if (verify === undefined) return;
  const message = `${id}: its own check, \`${verify}\`, passes before any work is done, so it cannot show that the task is.`;
  queue
    .inTurn(() => checkWorktree.check(base, verify))
    .then(
      ({ passed }) => passed && emit({ type: "notice", message }),
      () => {},
    );
}
