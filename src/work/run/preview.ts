import { NATIVE } from "../../model/attempt.ts";
import { criticalPath, type Duration, rounds, timesAhead } from "../../model/graph/chains.ts";
import { concurrency } from "../../model/graph/concurrency.ts";
import { buildGraph, type TaskGraph } from "../../model/graph/graph.ts";
import { closableProjects, isClosable } from "../../model/graph/progress.ts";
import { describeHold, holdsOn, isReady, rank } from "../../model/graph/readiness.ts";
import { readyGroups } from "../../model/graph/task-groups.ts";
import { isFinished } from "../../model/task.ts";
import type { TreeTask } from "../../model/tracker.ts";
import { type BranchTip, checkedOutBranch } from "../../platform/git/branch.ts";
import { chooseRemote } from "../../platform/git/remote.ts";
import { requireSettings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { followCheckout } from "../../tracking/tasks/landed/follow.ts";
import { chosenTree } from "../../tracking/trackers/choice.ts";
import { BranchFollower } from "../../tracking/trackers/follower.ts";
import { durationsIn } from "../attempts/durations.ts";
import { openTarget } from "../landing/targets/open.ts";
import { workInScope } from "./scope.ts";
import { capacityOf } from "./slots.ts";
import { type Chosen, openChosen } from "./source.ts";
import type { RunOptions } from "./start.ts";

interface Named {
  id: string;
  title: string;
}

export interface RunPreview {
  /** Each attempt, in the round in which it could start were there a slot for all. `tasks` is what it finishes. */
  order: (Named & { round: number; tasks: string[] })[];
  concurrency: number;
  criticalPath: Named[];
  /** Unfinished tasks that the run could not reach. */
  stuck: (Named & { reason: string })[];
}

interface PreviewOptions extends Chosen, Pick<RunOptions, "settings" | "grouped" | "into" | "remote"> {
  /** The work would start from the remote's branch. */
  isRemote?: boolean | undefined;
}

/** What a run would do if every attempt landed. It changes nothing. */
export async function previewRun(workspace: Workspace, options: PreviewOptions): Promise<RunPreview> {
  const { source, choice } = await openChosen(workspace, options);
  if (source.source === NATIVE) followCheckout(workspace);
  const followed = { branch: () => targetNow(workspace, options) };
  const readTree = chosenTree((root) => source.tracker.getTaskTree(root), choice);
  const graph = buildGraph(await new BranchFollower(workspace, source, followed, false).read(readTree));
  // A draft that is named is shown as it would run once promoted.
  for (const node of choice.roots.flatMap((root) => graph.nodes.get(root ?? "") ?? []))
    if (node.task.kind === "draft") node.task = { ...node.task, kind: node.children.length > 0 ? "project" : "task" };
  for (const { id } of closableProjects(graph)) finish(graph, id);
  const path = criticalPath(graph).map(named);
  const limit = concurrency(graph, capacityOf(requireSettings(workspace.root, options.settings)));
  const steps = (options.grouped ? playSections : playTasks)(graph, durationsIn(workspace.db, graph));
  const widest = steps.reduce((most, step) => Math.max(most, step.length), 1);
  return {
    order: steps.flatMap((step, index) => step.map((group) => ({ ...group, round: index + 1 }))),
    concurrency: Math.min(limit, widest),
    criticalPath: path,
    stuck: workInScope(graph)
      .filter(({ status }) => !isFinished(status))
      .map((task) => {
        const [hold] = holdsOn(graph, task.id);
        return {
          ...named(task),
          reason: task.status === "open" && hold ? describeHold(hold, task.id) : `is ${task.status}`,
        };
      }),
  };
}

/** A remote's branch is taken as it was last fetched. */
async function targetNow(
  workspace: Workspace,
  { into, remote, isRemote }: PreviewOptions,
): Promise<BranchTip | undefined> {
  const checkedOut = checkedOutBranch(workspace.repository);
  const target = into ?? checkedOut?.name;
  if (target === undefined) return checkedOut;
  const chosen = isRemote ? await chooseRemote(workspace.root, remote, target) : undefined;
  const route = chosen === undefined ? undefined : ({ way: "push", remote: chosen } as const);
  return (await openTarget(workspace, { target, route }).branch()) ?? checkedOut;
}

type Step = (Named & { tasks: string[] })[];

/** In one pass, since a chain may be too long to work out what is ready after each task. */
function playTasks(graph: TaskGraph, duration: Duration<TreeTask>): Step[] {
  const lengths = timesAhead(graph, duration);
  const steps = rounds(graph).map((round) => {
    const ready = rank(
      round.filter(({ id }) => isReady(graph, id)),
      lengths,
    );
    for (const { id } of ready) finish(graph, id);
    return ready.map((task) => ({ ...named(task), tasks: [task.id] }));
  });
  return steps.filter((step) => step.length > 0);
}

function playSections(graph: TaskGraph, duration: Duration<TreeTask>): Step[] {
  const steps: Step[] = [];
  const ready = () => readyGroups(graph, true, duration);
  for (let groups = ready(); groups.length > 0; groups = ready()) {
    const chosen = groups.some(({ whole }) => whole) ? groups.filter(({ whole }) => whole) : groups;
    for (const { members } of chosen) for (const { id } of members) finish(graph, id);
    steps.push(chosen.map(({ task, members }) => ({ ...named(task), tasks: members.map(({ id }) => id) })));
  }
  return steps;
}

/** In place, in the preview's own graph, along with the projects that it completes. */
function finish(graph: TaskGraph, id: string): void {
  for (let node = graph.nodes.get(id); node; node = graph.nodes.get(node.parent ?? "")) {
    if (node.task.id !== id && !isClosable(graph, node)) return;
    node.task = { ...node.task, status: "done" };
  }
}

function named({ id, title }: TreeTask): Named {
  return { id, title };
}
