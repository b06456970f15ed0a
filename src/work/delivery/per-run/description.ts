import type { TaskGraph } from "../../../model/graph/graph.ts";
import { isFinished } from "../../../model/task.ts";
import { plural } from "../../../model/text.ts";
import { isHostedId } from "../../../tracking/trackers/source.ts";
import { workInScope } from "../../run/scope.ts";
import { fitTitle, mention } from "../pull-requests/wording.ts";

/** GitHub takes 65,536 characters. The rest of the body is the user's. */
const LONGEST_LIST = 50_000;

export function titleFor({ root, nodes }: TaskGraph): string {
  return fitTitle(nodes.get(root ?? "")?.task.title ?? "") || "Finish tasks from the backlog";
}

/** The body with this tree's section added or brought up to date. What people have written around it stays. */
export function withSection(body: string, graph: TaskGraph, delivered: ReadonlySet<string>): string {
  const start = `<!-- coppice ${encodeURIComponent(graph.root ?? "all")} -->`;
  const end = "<!-- /coppice -->";
  const section = [start, ...linesFor(graph, delivered), end].join("\n");
  const from = body.indexOf(start);
  const to = body.indexOf(end, from);
  if (from < 0 || to < 0) return `${body.trimEnd()}\n\n${section}`.trimStart();
  return body.slice(0, from) + section + body.slice(to + end.length);
}

function linesFor(graph: TaskGraph, delivered: ReadonlySet<string>): string[] {
  // Only a hosted project needs a line, to be closed by.
  const tasks = [...graph.nodes.values()]
    .filter(
      ({ task, children }) =>
        delivered.has(task.id) && (isHostedId(task.id) || task.kind !== "project" || children.length === 0),
    )
    .map(({ task }) => task);
  let room = LONGEST_LIST;
  const lines = tasks
    .map((task) => `- ${mention(task)}`)
    .filter((line) => {
      room -= line.length + 1;
      return room >= 0;
    });
  const unlisted = tasks.length - lines.length;
  const unfinished = workInScope(graph).filter(({ status }) => !isFinished(status)).length;
  return [
    "Made by `coppice run`.\n",
    ...lines,
    ...(unlisted > 0 ? [`- and ${unlisted} more that do not fit here, and that merging will not close`] : []),
    ...(unfinished > 0 ? [`\nNot finished yet: ${plural(unfinished, "task")}.`] : []),
  ];
}
