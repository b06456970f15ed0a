import type { Command } from "commander";
import { prime } from "../../../app/tools/hooks.ts";
import { messageOf } from "../../../model/errors.ts";
import { type CommandContext, inProject, invocation, subcommand } from "../command.ts";
import { answerHook } from "../hook.ts";

export function register(program: Command): void {
  subcommand(program, "prime", "print a primer for an agent, and a file's tasks", "prime --file src/login.ts")
    .option("--file <path>", "the file (default: the one that the calling agent is working on)")
    .action(inProject(showPrimer));
  program.command("hook <host>", { hidden: true }).action(runHook);
}

async function showPrimer({ client, out }: CommandContext, { file }: { file?: string }): Promise<void> {
  const result = await client.call(prime, { file });
  out.result(result, () => [result.primer, result.activeTasks].filter(Boolean).join("\n\n"));
}

/** Always succeeds, since an agent takes some failures of a hook as an order to stop. */
async function runHook(this: Command, host: string): Promise<void> {
  const { out } = invocation(this);
  const reply = await answerHook(host).catch((error) => out.warn(messageOf(error)));
  if (reply) out.print(JSON.stringify(reply));
}
