import type { Command } from "commander";
import { exportAll } from "../../../app/operations/upkeep.ts";
import type { TaskDetail } from "../../../model/task.ts";
import { inProject, subcommand } from "../command.ts";

export function register(program: Command): void {
  subcommand(
    program,
    "export",
    "write every task as JSON Lines, which import reads back",
    "export > tasks.jsonl",
  ).action(
    inProject(async ({ client, out }) => {
      const tasks: TaskDetail[] = [];
      await client.call(
        exportAll,
        {},
        { emit: (task) => (out.json ? tasks.push(task) : out.print(JSON.stringify(task))) },
      );
      if (out.json) out.print(JSON.stringify(tasks));
    }),
  );
}
