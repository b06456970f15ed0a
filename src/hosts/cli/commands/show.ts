import type { Command } from "commander";
import { show } from "../../../app/operations/reading.ts";
import { inProject, subcommand } from "../command.ts";
import { taskPage } from "../views/task-page.ts";

export function register(program: Command): void {
  subcommand(program, "show <id...>", "show a task with its notes and history", "show t-4k9x").action(
    inProject(async ({ client, out }, ids: string[]) => {
      const tasks = await client.call(show, { ids });
      out.result(tasks.length === 1 ? tasks[0] : tasks, () => tasks.map(taskPage).join("\n\n"));
    }),
  );
}
