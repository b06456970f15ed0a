import { type Command, Option } from "commander";
import { CoppiceError } from "../../../model/errors.ts";
import { explain } from "../../../model/graph/explain.ts";
import { buildGraph, type Graph } from "../../../model/graph/graph.ts";
import { forestOf } from "../../../model/graph/outline.ts";
import type { TreeTask } from "../../../model/tracker.ts";
import type { Workspace } from "../../../platform/project/workspace.ts";
import { findTask } from "../../../tracking/tasks/freshness.ts";
import { stateOf } from "../../../tracking/tasks/status-change.ts";
import { findIn } from "../../../tracking/trackers/listing.ts";
import { openTracker } from "../../../tracking/trackers/open.ts";
import { type Context, FROM, inProject, subcommand } from "../command.ts";
import { DIAGRAM_FORMATS, diagramOf } from "../views/diagram.ts";
import { treeLines, treeOf } from "../views/tree.ts";
import { whyLines } from "../views/why.ts";

interface ShapeFlags {
  from?: string;
  all?: boolean;
}

const ALL = ["--all", "with no id, include trees in which everything has finished"] as const;

export function register(program: Command): void {
  subcommand(program, "why <id>", "show the chain that holds a task up", "why t-4k9x")
    .option(...FROM)
    .action(inProject(why));

  subcommand(program, "tree [id]", "show tasks under their parents, with progress", "tree", "tree t-8d3h")
    .option(...ALL)
    .option(...FROM)
    .action(inProject(tree));

  subcommand(
    program,
    "graph [id]",
    "draw the dependencies, with the critical path marked",
    "graph t-8d3h > plan.mmd",
    "graph --format dot | dot -Tsvg > plan.svg",
  )
    .addOption(new Option("--format <format>", "the language").choices(Object.keys(DIAGRAM_FORMATS)).default("mermaid"))
    .option(...ALL)
    .option(...FROM)
    .action(inProject(draw));
}

async function why({ workspace, out }: Context, reference: string, { from }: ShapeFlags): Promise<void> {
  const graph = await readGraph(workspace, from);
  const id = from === undefined ? findTask(workspace, reference) : findIn(graph, from, reference);
  const task = graph.nodes.get(id)?.task;
  if (!task) throw new CoppiceError("not_found", `The task ${id} is gone.`);
  const explanation = explain(graph, task.id);
  const reasonFor = (cause: string) => (from === undefined ? stateOf(workspace.db, cause).resolution : null);
  out.result({ id: task.id, status: task.status, ...explanation }, () => whyLines(graph, task, explanation, reasonFor));
}

async function tree({ workspace, out }: Context, root: string | undefined, flags: ShapeFlags): Promise<void> {
  const graph = await readGraph(workspace, flags.from, root);
  const nodes = treeOf(graph, forestOf(graph, flags));
  out.result(nodes, () => (nodes.length > 0 ? treeLines(nodes) : "No tasks to show."));
}

async function draw(
  { workspace, out }: Context,
  root: string | undefined,
  flags: ShapeFlags & { format: keyof typeof DIAGRAM_FORMATS },
): Promise<void> {
  const graph = await readGraph(workspace, flags.from, root);
  const diagram = diagramOf(graph, forestOf(graph, flags));
  out.result(diagram, () => DIAGRAM_FORMATS[flags.format](diagram));
}

async function readGraph(workspace: Workspace, from: string | undefined, reference?: string): Promise<Graph<TreeTask>> {
  const { tracker, root } = await openTracker(workspace, from, reference);
  return buildGraph(await tracker.getTaskTree(root));
}
