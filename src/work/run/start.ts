import type { Check } from "../../model/attempt.ts";
import { endingOf, holderOf } from "../../model/attempt-state.ts";
import type { Answer } from "../../model/call.ts";
import { CoppiceError, messageOf } from "../../model/errors.ts";
import type { TaskGraph } from "../../model/graph/graph.ts";
import type { RunSummary } from "../../model/run-summary.ts";
import { isFinished } from "../../model/task.ts";
import { suggestion } from "../../model/text.ts";
import type { TreeTask } from "../../model/tracker.ts";
import { Launcher } from "../../platform/agents/launcher.ts";
import { requireSettings, type Settings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { requireSandbox } from "../../platform/sandbox/availability.ts";
import { openAttempts } from "../../platform/store/attempts.ts";
import { updateRun } from "../../platform/store/runs.ts";
import { usualCheck } from "../../platform/worktrees/setup/usual-check.ts";
import { reopeningAnswered } from "../../tracking/trackers/answers.ts";
import { type Choice, chosenTree } from "../../tracking/trackers/choice.ts";
import { BranchFollower } from "../../tracking/trackers/follower.ts";
import { isHostedId } from "../../tracking/trackers/source.ts";
import { ActiveAttempt } from "../attempts/active-attempt.ts";
import { releaseSpentWork } from "../attempts/branches.ts";
import { deliverReport } from "../attempts/conclude.ts";
import type { RunEvent } from "../attempts/events.ts";
import type { Executor } from "../attempts/executor.ts";
import { LiveGraph } from "../attempts/live-graph.ts";
import { LocalExecutor } from "../attempts/local/local-executor.ts";
import { Pace } from "../attempts/pace.ts";
import { clearUpAfter } from "../attempts/recovery.ts";
import { RepeatedErrors } from "../attempts/repeated-errors.ts";
import { openRun, type Run } from "../attempts/run.ts";
import { releaseTaken } from "../attempts/taken-worktree.ts";
import { chooseAgent } from "../attempts/work.ts";
import { chooseTarget, createTarget, uncommittedScripts, unreadSettings } from "../landing/preflight.ts";
import { Notifier } from "../people/notifier.ts";
import { requireAgents } from "./agent-checks.ts";
import { type DeliveryPlan, NO_DELIVERY } from "./delivery.ts";
import { Loop } from "./loop.ts";
import { patiently } from "./patient-tracker.ts";
import { strayedTasks, workInScope } from "./scope.ts";
import { type Chosen, openChosen } from "./source.ts";
import { onStopRequest } from "./stop.ts";
import { summarise } from "./summary.ts";

export interface RunOptions extends Chosen {
  into?: string;
  /** A shell command to use as the agent. */
  exec?: string;
  /** These override the settings file. */
  settings?: Partial<Settings>;
  /** Land work with no check, even if the project has one. */
  unchecked?: boolean;
  grouped?: boolean;
  watch?: boolean;
  review?: "agent" | "human";
  budgetUsd?: number;
  /** The git remote to deliver to. */
  remote?: string;
  /** Ask GitHub to merge each task's pull request. */
  autoMerge?: boolean;
  /** The default is to land on a branch of this clone. */
  delivery?: DeliveryPlan;
  /** Where attempts are carried out. The default is this machine. */
  openExecutor?(run: Run): Promise<Executor>;
  /** Performs the operations that its agents ask for. */
  answer: Answer;
  signal: AbortSignal;
  onEvent(event: RunEvent): void;
}

/** Works through the tasks in scope until nothing more can be done, and leaves no process or worktree behind. */
export async function runTasks(workspace: Workspace, options: RunOptions): Promise<RunSummary> {
  const stopping = new AbortController();
  const signal = AbortSignal.any([options.signal, stopping.signal]);
  const { onEvent: emit, exec, review, budgetUsd, grouped = false, watch = false } = options;

  const { settings, check } = settingsForRun(workspace.root, options);
  const target = options.delivery?.target ?? (await chooseTarget(workspace, options.into));
  await requireSandbox(settings);
  const { source, choice } = await openChosen(workspace, options, signal);
  const tracker = patiently(source.tracker, settings.backoff / 10, signal);
  const everInScope = new Map<string, TreeTask>();
  const readTree = isHostedId(source.source) ? reopeningAnswered(tracker, settings.poll) : tracker.getTaskTree;
  const readChosen = chosenTree(readTree, choice);
  const follower = new BranchFollower(workspace, { ...source, tracker }, target, true);
  const graph = new LiveGraph(
    () => follower.read(readChosen).then(options.delivery?.view),
    (read) => {
      for (const task of workInScope(read)) everInScope.set(task.id, task);
    },
  );
  const first = await graph.fresh();
  requireWork(first, choice, watch);

  const notify = (message: string) => emit({ type: "notice", message });
  // On a fleet, each worker has an agent of its own.
  const own = exec === undefined && !options.openExecutor ? { agent: settings.agent, model: settings.model } : {};
  const pace = new Pace({ own, fallback: settings.fallback, backoffMs: settings.backoff, budgetUsd, notify });

  const notifier = new Notifier(settings.notify, workspace.root, notify);
  const run = openRun({
    ...source,
    tracker: { ...tracker, setTaskData: (id, data) => tracker.setTaskData(id, data).then(() => follower.forget(id)) },
    workspace,
    settings,
    check,
    target,
    signal,
    emit,
    stop: (reason) => pace.stop(reason),
    onLeave: (attempt) => notifier.attemptLeft(attempt),
    onBlock: (task, message) => notifier.taskBlocked(task, message),
  });
  const unwatch = onStopRequest(workspace, run.id, () => stopping.abort());
  let isUnderWay = false;
  let executor: Executor | undefined;
  let delivery = NO_DELIVERY;
  try {
    const local = {
      worktrees: run.worktrees,
      launcher: new Launcher(run.worktrees.sandbox, options.answer),
      settings,
      exec,
    };
    executor = (await options.openExecutor?.(run)) ?? new LocalExecutor(local);
    requireAgents(executor, agentsNeeded(first, settings, review), settings, notify);
    await createTarget(workspace, target);
    if (settings.verify === undefined)
      notify(
        options.unchecked
          ? "Work will land unchecked, as you asked."
          : 'No check is set, and the project has no usual one, so work will land unchecked. Give one with --verify "npm test".',
      );
    for (const warning of [
      ...unreadSettings(workspace),
      ...(await uncommittedScripts(workspace, target, settings, exec)),
    ])
      notify(warning);
    const agents = { executor, graph, pace, review, repeatedErrors: new RepeatedErrors(), unlanded: new Set<string>() };
    delivery = (await options.delivery?.open(run, graph)) ?? delivery;
    emit({ type: "open", run: run.id });
    isUnderWay = true;
    await new Loop(run, agents, { grouped, watch, delivery }).run();
  } catch (error) {
    updateRun(workspace.db, run.id, isUnderWay ? { stopped: messageOf(error) } : { hasAgents: false });
    if (isUnderWay) await notifier.runEnded(run.id, undefined);
    throw error;
  } finally {
    unwatch();
    await executor?.close();
    await run.queue.inTurn(async () => {});
    await clearUpAfter(workspace, run.supervisor);
    await reportLeftovers(run);
    await delivery.close().catch((error) => notify(messageOf(error)));
  }
  const unlanded = await releaseSpentWork(workspace);
  await releaseTaken(workspace);
  const last = await graph.fresh();
  const strayed = await strayedTasks(run, last, [...everInScope.values()]);
  const stopped = signal.aborted ? "Interrupted." : pace.stopped;
  const summary = delivery.amend(await summarise(run, last, { unlanded, strayed, stopped }), last);
  updateRun(workspace.db, run.id, { stopped: summary.stopped });
  await notifier.runEnded(run.id, summary);
  return summary;
}

/** The flags come first, then the settings file, and for the check then the project's usual one. */
export function settingsForRun(
  root: string,
  options: Pick<RunOptions, "settings" | "unchecked">,
): { settings: Settings; check: Check | undefined } {
  const given = requireSettings(root, options.settings);
  const verify = options.unchecked ? undefined : (given.verify ?? usualCheck(root));
  const check = verify === undefined ? undefined : { command: verify, setting: requireSettings(root).verify };
  return { settings: { ...given, verify }, check };
}

/** A run that watches may be waiting for the first task to be given its label. */
function requireWork({ nodes }: TaskGraph, { roots, labels }: Choice, watch: boolean): void {
  const draft = roots.find((root) => nodes.get(root ?? "")?.task.kind === "draft");
  if (draft)
    throw new CoppiceError("not_ready", `${draft} is a draft. Look it over, then run ${suggestion("promote", draft)}.`);
  if (!watch && labels.length > 0 && [...nodes.values()].every(({ task }) => task.external))
    throw new CoppiceError("not_found", `No task has the label ${labels.join(" or ")}.`);
}

function agentsNeeded(graph: TaskGraph, settings: Settings, review: RunOptions["review"]): (string | undefined)[] {
  const tasks = workInScope(graph).filter(({ status }) => !isFinished(status));
  const chosen = tasks.map((task) => chooseAgent(settings, [task], []).agent);
  return [...(tasks.length > 0 ? chosen : [undefined]), ...(review === "agent" ? [settings.reviewer.agent] : [])];
}

/** After a failure, reopens the tasks of the attempts that it cut short. What the tracker cannot hear now, it is owed. */
async function reportLeftovers(run: Run): Promise<void> {
  for (const attempt of openAttempts(run.workspace.db)) {
    if (endingOf(attempt)?.outcome !== "interrupted" || holderOf(attempt) || !run.attempts.has(attempt.id)) continue;
    await deliverReport(new ActiveAttempt(run, attempt)).catch(() => {});
  }
}
