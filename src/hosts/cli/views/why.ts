import { describeAbsence } from "../../../model/absence.ts";
import { describeDeadlock } from "../../../model/graph/cycles.ts";
import type { ChainLink, Explanation } from "../../../model/graph/explain.ts";
import type { Graph } from "../../../model/graph/graph.ts";
import { describeHold, isReady } from "../../../model/graph/readiness.ts";
import { oneLine } from "../../../model/text.ts";
import type { TreeTask } from "../../../model/tracker.ts";
import { paint } from "../output.ts";
import { fitted } from "./width.ts";

const MOST_LINKS = 30;
const MOST_CAUSES = 10;
const LONGEST_REASON = 300;
const DEEPEST_INDENT = 10;

/** `reasonFor` gives the words with which a task was blocked or failed, or the pull request that it waits for. */
export function whyLines(
  graph: Graph<TreeTask>,
  task: TreeTask,
  { chain, causes, cycles }: Explanation,
  reasonFor: (id: string) => string | null,
): string[] {
  const withReason = (id: string): string => {
    const reason = reasonFor(id);
    return (
      taskLine(graph, id) + (reason ? `\n${fitted([`  Reason: ${oneLine(reason).slice(0, LONGEST_REASON)}`])}` : "")
    );
  };
  const line = (link: ChainLink): string => {
    const cause = link.by === link.task ? undefined : graph.nodes.get(link.by)?.task;
    const indent = "  ".repeat(1 + Math.min(link.depth, DEEPEST_INDENT));
    return fitted([indent + oneLine(describeHold(link, link.task))], [cause ? `  ${oneLine(cause.title)}` : "", "dim"]);
  };
  const others = causes.filter((id) => id !== task.id);
  return [
    withReason(task.id),
    ...capped(
      chain.filter(({ reason, by }) => reason !== "blocked" || by !== task.id),
      MOST_LINKS,
      line,
    ),
    ...cycles.map((cycle) => `\n${paint("red", oneLine(describeDeadlock(cycle)))}`),
    ...(others.length > 0 ? [`\n${paint("bold", "It comes down to")}`] : []),
    ...capped(others, MOST_CAUSES, withReason),
  ];
}

function taskLine(graph: Graph<TreeTask>, id: string): string {
  const task = graph.nodes.get(id)?.task;
  const title = task ? `  ${oneLine(task.title)}` : "";
  return fitted([oneLine(id), "cyan"], [` ${oneLine(standing(graph, id))}`], [title, "dim"]);
}

function standing(graph: Graph<TreeTask>, id: string): string {
  const task = graph.nodes.get(id)?.task;
  if (!task) return "does not exist";
  if (task.status === "in_progress") return task.assignee ? `is held by ${task.assignee}` : "is in progress";
  if (task.status === "review") return "waits in review";
  if (task.status === "failed") return "has failed";
  if (task.absent) return `is done, but its work ${describeAbsence(task.absent)}`;
  if (task.status !== "open") return `is ${task.status}`;
  if (task.withheld) return "waits to be allowed";
  if (task.kind === "draft") return "waits to be promoted";
  return isReady(graph, id) ? "is ready" : task.external ? "is open" : "is not ready";
}

function capped<T>(items: T[], most: number, line: (item: T) => string): string[] {
  const more = items.length > most ? [paint("dim", `  and ${items.length - most} more, which --json lists`)] : [];
  return [...items.slice(0, most).map(line), ...more];
}
