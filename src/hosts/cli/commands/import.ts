import { type Command, Option } from "commander";
import { FORMATS, importTasks } from "../../../app/operations/importing.ts";
import type { Format } from "../../../app/results.ts";
import { inProject, subcommand } from "../command.ts";
import { importProgress, importReport } from "../views/import-report.ts";

interface ImportFlags {
  format?: Format;
  dryRun?: boolean;
  parallel?: boolean;
  withChecks?: boolean;
}

export function register(program: Command): void {
  subcommand(
    program,
    "import <path>",
    "bring in a plan, another tool's backlog, or an export",
    "import openspec/changes/add-search/tasks.md",
    "import .beads --dry-run",
    "import tasks.jsonl",
  )
    .addOption(new Option("--format <format>", "what the path holds (default: worked out from it)").choices(FORMATS))
    .option("--dry-run", "report what would happen, and change nothing")
    .option("--parallel", "keep only the order that a plan states, not the order of its lines")
    .option("--with-checks", "make the command that a plan gives as a task's validation its own check")
    .action(
      inProject(async ({ client, out }, path: string, { format, dryRun, parallel, withChecks }: ImportFlags) => {
        const progress = importProgress(out);
        try {
          const report = await client.call(
            importTasks,
            { path, format, dryRun, parallel, withChecks },
            { emit: progress.show },
          );
          progress.clear();
          out.result(report, () => importReport(report));
        } finally {
          progress.clear();
        }
      }),
    );
}
