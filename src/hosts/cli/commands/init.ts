import type { Command } from "commander";
import { plural } from "../../../model/text.ts";
import { openWorkspace } from "../../../tracking/sync/open.ts";
import { initProject } from "../../../tracking/tasks/init.ts";
import { invocation, subcommand } from "../command.ts";

export function register(program: Command): void {
  subcommand(program, "init", "set up this repository; commits nothing and installs no hook", "init").action(
    async (_flags: object, command: Command) => {
      const { out, options } = invocation(command);
      const workspace = await openWorkspace(options, { create: true });
      const result = initProject(workspace);
      workspace.db.close();
      out.result(result, () => [
        result.created ? `Set up Coppice in ${result.root}.` : `${result.root} is set up already.`,
        result.tasks > 0
          ? `Found ${plural(result.tasks, "task")} in ${result.folder}. See them with "coppice list".`
          : 'Add work with "coppice add TITLE" or "coppice import PATH", then start it with "coppice run".',
      ]);
    },
  );
}
