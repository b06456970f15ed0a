import { join } from "node:path";
import type { Command } from "commander";
import { callerOfThisProcess } from "../../../app/tools/calling-agent.ts";
import { focusOf, isNowhere } from "../../../app/tools/focus.ts";
import { PRIMER } from "../../../app/tools/priming.ts";
import { messageOf } from "../../../model/errors.ts";
import { activeTasks } from "../../../tracking/anchors/tasks/current-file.ts";
import { type Context, inProject, invocation, subcommand } from "../command.ts";
import { answerHook } from "../hook.ts";

export function register(program: Command): void {
  subcommand(program, "prime", "print a primer for an agent, and a file's tasks", "prime --file src/login.ts")
    .option("--file <path>", "the file (default: the one that the calling agent is working on)")
    .action(inProject(prime));
  program.command("hook <host>", { hidden: true }).action(hook);
}

async function prime({ workspace, out }: Context, flags: { file?: string }): Promise<void> {
  const focus = flags.file === undefined ? await focusOf(workspace, callerOfThisProcess(workspace)) : undefined;
  const file = focus ? join(workspace.repository.checkout, focus.file) : flags.file;
  const block = file === undefined ? "" : await activeTasks(workspace, file);
  if (file !== undefined && !block && isNowhere(workspace, file)) out.warn(`There is no file ${file}. Check the path.`);
  out.result({ primer: PRIMER, activeTasks: block }, () => [PRIMER, block].filter(Boolean).join("\n\n"));
}

/** Always succeeds, since an agent takes some failures of a hook as an order to stop. */
async function hook(this: Command, host: string): Promise<void> {
  // On a worker the tasks are on another machine.
  if (process.env.COPPICE_RELAY) return;
  const { out } = invocation(this);
  const reply = await answerHook(host).catch((error) => out.warn(messageOf(error)));
  if (reply) out.print(JSON.stringify(reply));
}
