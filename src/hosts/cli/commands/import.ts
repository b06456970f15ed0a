import { type Command, Option } from "commander";
import { FORMATS } from "../../../tracking/importers/formats.ts";
import { type ImportOptions, importPath } from "../../../tracking/importers/import.ts";
import { inProject, subcommand } from "../command.ts";
import { importProgress, importReport } from "../views/import-report.ts";

export function register(program: Command): void {
  subcommand(
    program,
    "import <path>",
    "bring in a checklist, another tool's backlog, or an export",
    "import openspec/changes/add-search/tasks.md",
    "import .beads --dry-run",
    "import tasks.jsonl",
  )
    .addOption(new Option("--format <format>", "what the path holds (default: worked out from it)").choices(FORMATS))
    .option("--dry-run", "report what would happen, and change nothing")
    .option("--parallel", "keep only the order that a checklist states, not the order of its lines")
    .action(
      inProject(({ workspace, out }, path: string, { format, dryRun, parallel }: ImportOptions) => {
        const progress = importProgress(out);
        try {
          const report = importPath(workspace, path, { format, dryRun, parallel, onProgress: progress.show });
          progress.clear();
          out.result(report, () => importReport(report));
        } finally {
          progress.clear();
        }
      }),
    );
}
