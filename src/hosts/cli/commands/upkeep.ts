import type { Command } from "commander";
import { archive, examine, sync } from "../../../app/operations/upkeep.ts";
import type { Finding } from "../../../app/results.ts";
import { parseDuration } from "../../../model/duration.ts";
import { STATE_BRANCH } from "../../../model/state-branch.ts";
import { oneLine, plural } from "../../../model/text.ts";
import { type CommandContext, flag, inProject, subcommand } from "../command.ts";
import { paint } from "../output.ts";

export function register(program: Command): void {
  subcommand(program, "sync", "share statuses, notes and history with other clones", "sync", "sync --remote upstream")
    .option("--remote <name>", "the git remote (default: the only one, or origin)")
    .action(inProject(share));

  subcommand(program, "doctor", "find what is wrong, and show what --fix would do", "doctor", "doctor --fix")
    .option("--fix", "make the repairs")
    .action(
      inProject(async ({ client, out }, { fix }: { fix?: boolean }) => {
        const findings = await client.call(examine, { fix });
        out.result(findings, () => (findings.length > 0 ? findings.flatMap(findingLines) : "Nothing is wrong."));
      }),
    );

  subcommand(program, "archive", "move finished tasks' files to archive/YYYY-MM/", "archive --older-than 30d")
    .option("--older-than <time>", "only tasks that finished at least this long ago", flag(parseDuration))
    .option("--dry-run", "show what would move")
    .action(inProject(moveToArchive));
}

async function share({ client, out }: CommandContext, flags: { remote?: string }): Promise<void> {
  const result = await client.call(sync, { remote: flags.remote });
  const { remote, received, sent, disagreements } = result;
  out.result(result, () => [
    ...disagreements.map(({ id, message }) => oneLine(`${id}: ${message}`)),
    remote === null
      ? `This repository has no remote, so the state is saved only to its own ${STATE_BRANCH} branch.`
      : `In step with ${remote}: received changes to ${plural(received, "task")}, sent changes to ${sent}.`,
  ]);
}

function findingLines({ message, fix, fixed }: Finding): string[] {
  if (fix === null) return [oneLine(message)];
  return [oneLine(message), fixed ? paint("green", `  Fixed: ${oneLine(fix)}.`) : `  --fix would ${oneLine(fix)}.`];
}

async function moveToArchive(
  { client, out }: CommandContext,
  { olderThan, dryRun }: { olderThan?: number; dryRun?: boolean },
): Promise<void> {
  const { tasks, folder } = await client.call(archive, { olderThanMs: olderThan, dryRun });
  out.result(tasks, () => {
    if (tasks.length === 0) return "Nothing to archive.";
    if (dryRun) return tasks.map(({ id, file }) => oneLine(`Would move ${id} to ${file}`));
    return `Moved ${plural(tasks.length, "task file")} to ${folder}.`;
  });
}
