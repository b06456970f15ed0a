import type { TaskGraph } from "../../model/graph/graph.ts";
import { isFinished } from "../../model/task.ts";
import { oneLine, plural } from "../../model/text.ts";
import type { TreeTask } from "../../model/tracker.ts";
import { labelFor } from "../../tracking/trackers/hosted/labels.ts";
import { isHostedId, nameIn } from "../../tracking/trackers/source.ts";
import { workInScope } from "../run/scope.ts";

/** GitHub takes 256 and 65,536 characters. The rest of the body is the user's. */
const MOST = { title: 250, list: 50_000 };

export function titleFor({ root, nodes }: TaskGraph): string {
  const title = oneLine(nodes.get(root ?? "")?.task.title ?? "") || "Finish tasks from the backlog";
  return title.length > MOST.title ? `${title.slice(0, MOST.title).replace(/\p{Surrogate}$/u, "")}…` : title;
}

/** The body with this tree's section added or brought up to date. What people have written around it stays. */
export function withSection(body: string, graph: TaskGraph, landed: ReadonlySet<string>): string {
  const start = `<!-- coppice ${encodeURIComponent(graph.root ?? "all")} -->`;
  const end = "<!-- /coppice -->";
  const section = [start, ...linesFor(graph, landed), end].join("\n");
  const from = body.indexOf(start);
  const to = body.indexOf(end, from);
  if (from < 0 || to < 0) return `${body.trimEnd()}\n\n${section}`.trimStart();
  return body.slice(0, from) + section + body.slice(to + end.length);
}

function linesFor(graph: TaskGraph, landed: ReadonlySet<string>): string[] {
  const delivered = [...graph.nodes.values()].map(({ task }) => task).filter((task) => isDelivered(task, landed));
  let room = MOST.list;
  const lines = delivered.map(lineFor).filter((line) => {
    room -= line.length + 1;
    return room >= 0;
  });
  const unlisted = delivered.length - lines.length;
  const unfinished = workInScope(graph).filter(({ id, status }) => !isFinished(status) && !landed.has(id)).length;
  return [
    "Made by `coppice run`.\n",
    ...lines,
    ...(unlisted > 0 ? [`- and ${unlisted} more that do not fit here, and that merging will not close`] : []),
    ...(unfinished > 0 ? [`\nNot finished yet: ${plural(unfinished, "task")}.`] : []),
  ];
}

/** A task in review has landed without its tracker hearing yet. A project has no commit, only its label. */
function isDelivered({ id, kind, status, labels, external }: TreeTask, landed: ReadonlySet<string>): boolean {
  if (landed.has(id)) return status === "done" || status === "review";
  return !external && kind === "project" && labels.some((label) => label.toLowerCase() === labelFor("done")?.name);
}

/** A title could close other issues or mention people, so it is left for the service to show, or put in a code span. */
function lineFor({ id, title }: TreeTask): string {
  return isHostedId(id) ? `- Closes ${nameIn(id)}` : `- \`${oneLine(`${title} (${id})`).replaceAll("`", "'")}\``;
}
