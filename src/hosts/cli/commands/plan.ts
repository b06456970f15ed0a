import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { tree } from "../../../app/operations/overviews.ts";
import { plan } from "../../../app/operations/sessions.ts";
import type { AgentEvent } from "../../../app/results.ts";
import { readTextFile } from "../../../app/text-file.ts";
import { buildGraph } from "../../../model/graph/graph.ts";
import { forestOf } from "../../../model/graph/outline.ts";
import { oneLine, printable, suggestion } from "../../../model/text.ts";
import { type CommandContext, inProject, subcommand } from "../command.ts";
import { interruptibly } from "../interrupt.ts";
import { treeLines, treeOf } from "../views/tree.ts";

/** One word with a folder or a document's ending is meant as a file, and must not be planned as if it were a goal. */
const FILE_NAME = /^(-|\S*\/\S*|\S+\.(md|txt|rst))$/i;

export function register(program: Command): void {
  subcommand(
    program,
    "plan <goal>",
    "have an agent break a goal, given as text or a file, into a draft of tasks",
    'plan "Add search to the API" --agent claude',
    "plan docs/search.md",
  )
    .option("--agent <name>", "claude, codex, gemini, opencode, or one from the settings")
    .option("--model <name>", "the model, as the agent names it")
    .action(inProject(makePlan));
}

async function makePlan(
  { client, cwd, out }: CommandContext,
  given: string,
  flags: { agent?: string; model?: string },
): Promise<void> {
  const isFile = FILE_NAME.test(given) || (/\.\w+$/.test(given) && existsSync(resolve(cwd, given)));
  const goal = isFile ? readTextFile(cwd, given) : given;
  const announced = new Set<string>();
  const emit = (event: AgentEvent) => {
    if (event.type !== "tool" || !event.title || announced.has(event.id) || out.json) return;
    announced.add(event.id);
    process.stderr.write(`> ${oneLine(event.title).slice(0, 100)}\n`);
  };
  const result = await interruptibly((signal) =>
    client.call(plan, { goal, agent: flags.agent, model: flags.model }, { signal, emit }),
  );
  const { id: draft, complete, summary: detail } = result;
  const graph = buildGraph(await client.call(tree, { root: draft }));
  out.result(result, () => [
    ...treeLines(treeOf(graph, forestOf(graph, {}))),
    "",
    ...(detail.trim() ? [printable(detail.trim()), ""] : []),
    `${complete ? "This is a draft" : "The agent did not finish this draft"}. When it is right, run ${suggestion("promote", draft)}.`,
  ]);
  if (!complete) process.exitCode = 1;
}
