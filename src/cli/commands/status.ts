import type { Command } from "commander";
import { overview } from "../../tasks/overview.ts";
import { inProject, subcommand } from "../command.ts";
import { overviewPage } from "../views/overview.ts";

export function register(program: Command): void {
  subcommand(program, "status", "show what is under way, what is next and what needs you", "status").action(
    inProject(({ workspace, out }) => {
      const result = overview(workspace);
      out.result(result, () => overviewPage(result));
    }),
  );
}
