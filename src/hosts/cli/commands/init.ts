import type { Command } from "commander";
import { init } from "../../../app/operations/upkeep.ts";
import { oneLine, plural } from "../../../model/text.ts";
import { inProject, subcommand } from "../command.ts";

export function register(program: Command): void {
  subcommand(program, "init", "set up this repository; commits nothing and installs no hook", "init").action(
    inProject(async ({ client, out }) => {
      const result = await client.call(init, {});
      out.result(result, () => [
        result.created ? `Set up Coppice in ${result.root}.` : `${result.root} is set up already.`,
        `  Set-up  ${oneLine(result.found.setup.join(", then ")) || "nothing to install"}`,
        `  Check   ${oneLine(result.found.check ?? `none found; set verify in .coppice/config.yaml, or work will land unchecked`)}`,
        `  Hooks   ${result.found.hooks.join(", ") || "none"}`,
        '"coppice check" tries these in a fresh worktree.',
        result.tasks > 0
          ? `Found ${plural(result.tasks, "task")} in ${result.folder}. See them with "coppice list".`
          : 'Add work with "coppice add TITLE" or "coppice import PATH", then start it with "coppice run".',
        "Commit .coppice/ to share the tasks and settings.",
      ]);
    }),
  );
}
