import { type Command, Option } from "commander";
import { tree, why } from "../../../app/operations/overviews.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { explain } from "../../../model/graph/explain.ts";
import { buildGraph } from "../../../model/graph/graph.ts";
import { forestOf } from "../../../model/graph/outline.ts";
import { type CommandContext, FROM, inProject, subcommand } from "../command.ts";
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
    .action(inProject(showWhy));

  subcommand(program, "tree [id]", "show tasks under their parents, with progress", "tree", "tree t-8d3h")
    .option(...ALL)
    .option(...FROM)
    .action(inProject(showTree));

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

async function showWhy({ client, out }: CommandContext, reference: string, { from }: ShapeFlags): Promise<void> {
  const { id, tree: whole, reasons } = await client.call(why, { id: reference, from });
  const graph = buildGraph(whole);
  const task = graph.nodes.get(id)?.task;
  if (!task) throw new CoppiceError("not_found", `The task ${id} is gone.`);
  const explanation = explain(graph, task.id);
  const reasonFor = (cause: string) => new Map(reasons).get(cause) ?? null;
  out.result({ id: task.id, status: task.status, ...explanation }, () => whyLines(graph, task, explanation, reasonFor));
}

async function showTree({ client, out }: CommandContext, root: string | undefined, flags: ShapeFlags): Promise<void> {
  const graph = buildGraph(await client.call(tree, { root, from: flags.from }));
  const nodes = treeOf(graph, forestOf(graph, flags));
  out.result(nodes, () => (nodes.length > 0 ? treeLines(nodes) : "No tasks to show."));
}

async function draw(
  { client, out }: CommandContext,
  root: string | undefined,
  flags: ShapeFlags & { format: keyof typeof DIAGRAM_FORMATS },
): Promise<void> {
  const graph = buildGraph(await client.call(tree, { root, from: flags.from }));
  const diagram = diagramOf(graph, forestOf(graph, flags));
  out.result(diagram, () => DIAGRAM_FORMATS[flags.format](diagram));
}
