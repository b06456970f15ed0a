import type { Command } from "commander";
import { exportTasks } from "../../../tracking/tasks/read.ts";
import { inProject, subcommand } from "../command.ts";

export function register(program: Command): void {
  subcommand(
    program,
    "export",
    "write every task as JSON Lines, which import reads back",
    "export > tasks.jsonl",
  ).action(
    inProject(({ workspace, out }) => {
      if (out.json) out.print(JSON.stringify([...exportTasks(workspace)]));
      else for (const task of exportTasks(workspace)) out.print(JSON.stringify(task));
    }),
  );
}
