import type { Attempt, Outcome } from "../../model/attempt.ts";
import { hasCode, messageOf } from "../../model/errors.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import { finishOrder } from "../../model/graph/task-groups.ts";
import { keepTail } from "../../model/text.ts";
import type { TaskBrief, TreeTask } from "../../model/tracker.ts";
import type { Settings } from "../../platform/project/settings.ts";
import { updateAttempt } from "../../platform/store/attempts.ts";
import { workOnBranch } from "../../platform/worktrees/saved-work.ts";
import type { Ending } from "./assignment.ts";
import { branchFor } from "./branches.ts";
import type { Claim } from "./claim.ts";
import type { Job, JobResult } from "./executor.ts";
import { workPrompt } from "./prompt.ts";
import type { Run } from "./run.ts";
import { type Crew, takeTurn } from "./turn.ts";

const OUTCOMES: Record<Exclude<JobResult["outcome"], "finished">, Outcome> = {
  failed: "agent_failed",
  timed_out: "timed_out",
  cancelled: "interrupted",
  rate_limited: "rate_limited",
  unavailable: "unavailable",
  code_gone: "code_gone",
};

/** Has an agent do the claimed tasks. Gives no ending if there is then work to be landed. */
export async function doWork(crew: Crew, claim: Claim, graph: TaskGraph): Promise<Ending | undefined> {
  const { assignment, unit, briefs, earlier } = claim;
  const { run } = assignment;
  const choice = chooseAgent(run.settings, [unit.task, ...unit.members], briefs);
  try {
    if (choice.agent !== undefined) crew.executor.checkAgents([choice.agent]);
  } catch (error) {
    if (!hasCode(error, "usage", "agent_missing")) throw error;
    assignment.update({ gaveUp: { status: "blocked", message: messageOf(error) } });
    return { outcome: "gave_up", detail: messageOf(error) };
  }

  const [base, carry, prompt] = await Promise.all([
    run.target.tip(),
    latestWork(run, earlier),
    workPrompt(claim, graph),
  ]);
  const branch = branchFor(assignment.attempt);
  assignment.update({ base, branch });
  const anchors = briefs.flatMap((brief) => brief.anchors);
  const protect = [run.workspace.folder.path, run.folder ?? []].flat();
  const needsAnchors = briefs.every((brief) => brief.anchors.length > 0);
  const result = await takeTurn(crew, assignment, {
    prompt,
    anchors,
    needsAnchors,
    base,
    carry,
    branch,
    protect,
    ...choice,
  });

  const summary = result.outcome === "finished" ? keepTail(result.detail, 2000) : undefined;
  assignment.update({ usage: result.usage, worktree: null, summary, ...result.work });
  if (result.leftOut.length > 0) {
    const message = `${unit.task.id}: tasks change only through Coppice, so the agent's edits to ${result.leftOut.join(", ")} were left out.`;
    run.emit({ type: "notice", message });
  }
  return assignment.calledOff ?? faultIn(assignment.attempt, result) ?? (await splitOrEmpty(crew, claim));
}

/** The task's own choice comes first, then that of one of its labels. Without either, it is the run's. */
export function chooseAgent(settings: Settings, tasks: TreeTask[], briefs: TaskBrief[]): Pick<Job, "agent" | "model"> {
  const byLabel = tasks.flatMap(({ labels }) => labels).filter((label) => Object.hasOwn(settings.labels, label));
  const choices = [...briefs.map(({ data }) => data), ...byLabel.map((label) => settings.labels[label])];
  const { agent, model } = choices.find((choice) => choice?.agent ?? choice?.model) ?? {};
  return { agent, model };
}

async function latestWork({ workspace }: Run, earlier: Attempt[]): Promise<string | undefined> {
  for (const attempt of earlier.toReversed()) {
    const work = await workOnBranch(workspace.root, attempt);
    if (!work) continue;
    if (work.tip !== attempt.commit) updateAttempt(workspace.db, attempt.id, { commit: work.tip });
    return work.commit;
  }
  return undefined;
}

function faultIn({ gaveUp }: Attempt, { outcome, detail, unresolved }: JobResult): Ending | undefined {
  if (gaveUp) return { outcome: "gave_up", detail: gaveUp.message };
  if (outcome !== "finished") return { outcome: OUTCOMES[outcome], detail };
  if (unresolved.length === 0) return undefined;
  return { outcome: "conflict", detail: `Conflict markers are still in ${unresolved.join(", ")}.` };
}

/** Notes which tasks have come to wait for others. With no change, only that or a resolution excuses the agent. */
async function splitOrEmpty(crew: Crew, { assignment }: Claim): Promise<Ending | undefined> {
  const { task, tasks, commit, resolutions = {} } = assignment.attempt;
  const graph = await crew.graph.fresh();
  await assignment.notice(graph);
  if (assignment.calledOff) return assignment.calledOff;
  const finishing = finishOrder(graph, task, ({ id }) => tasks.includes(id)).map(({ id }) => id);
  const waiting = tasks.filter((id) => !finishing.includes(id));
  if (tasks.length > 1 || waiting.length > 0) assignment.update({ tasks: [...finishing, ...waiting], waiting });

  if (commit !== undefined || finishing.some((id) => resolutions[id]) || (finishing.length > 0 && resolutions[task])) {
    return undefined;
  }
  if (waiting.length > 0) return { outcome: "split", detail: "It now waits for other tasks." };
  return { outcome: "no_change", detail: "The agent changed nothing, and did not say that no change is needed." };
}
