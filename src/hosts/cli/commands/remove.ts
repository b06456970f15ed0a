import type { Command } from "commander";
import { remove } from "../../../app/operations/writing.ts";
import { inProject, subcommand } from "../command.ts";
import { reportChanges } from "../views/change.ts";

export function register(program: Command): void {
  subcommand(program, "rm <id...>", "delete a task that was made by mistake", "rm t-4k9x")
    .option("--force", "even if someone holds it, or other tasks refer to it; their links are removed")
    .action(
      inProject(async ({ client, out }, ids: string[], { force }: { force?: boolean }) =>
        reportChanges(out, "Removed", await client.call(remove, { ids, force })),
      ),
    );
}
