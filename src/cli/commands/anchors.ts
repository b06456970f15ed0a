import type { Command } from "commander";
import { taskContext } from "../../tasks/anchoring/context.ts";
import { inProject, subcommand } from "../command.ts";

export function register(program: Command): void {
  subcommand(program, "context <id>", "show a task with its code as that is now", "context t-4k9x").action(
    inProject(async ({ workspace, out }, id: string) => {
      const context = await taskContext(workspace, id);
      if (out.json) out.print(JSON.stringify(context));
      else out.print((await import("../views/anchors.ts")).contextPage(context));
    }),
  );
}
