import type { Command } from "commander";
import { clean } from "../../../app/operations/people.ts";
import type { Cleaning } from "../../../app/results.ts";
import { groupBy } from "../../../model/group-by.ts";
import { oneLine, plural } from "../../../model/text.ts";
import { inProject, subcommand } from "../command.ts";

interface CleanFlags {
  force?: boolean;
  all?: boolean;
}

export function register(program: Command): void {
  subcommand(
    program,
    "clean",
    "list caches, old transcripts and finished tasks' branches, or remove them",
    "clean",
    "clean --force",
  )
    .option("--force", "remove them")
    .option("--all", "the store too, to leave Coppice; task files and unfinished work stay")
    .action(
      inProject(async ({ client, out }, { force, all }: CleanFlags) => {
        const cleaning = await client.call(clean, { force, all });
        out.result(cleaning, () => cleaningLines(cleaning, all === true));
      }),
    );
}

function cleaningLines({ items, removed, kept }: Cleaning, all: boolean): string[] {
  const size = (some: Cleaning["items"]) =>
    `${(some.reduce((sum, { bytes = 0 }) => sum + bytes, 0) / 1024 ** 2).toFixed(1)} MB`;
  const rows = [...groupBy(items, ({ kind }) => kind)].flatMap(([kind, some]) =>
    kind === "transcript"
      ? `${plural(some.length, "old transcript")} (${size(some)})`
      : some.map(
          (item) => `${kind.padEnd(6)}  ${oneLine(item.name)}${item.bytes === undefined ? "" : ` (${size([item])})`}`,
        ),
  );
  const warning = all ? ' Statuses, notes and history go with the store, so "coppice export" them first.' : "";
  return [
    ...(rows.length === 0
      ? ["There is nothing to remove."]
      : [removed ? "Removed:" : "Would remove:", ...rows.map((row) => `  ${row}`)]),
    ...(rows.length > 0 && !removed ? [`Add --force to remove them.${warning}`] : []),
    ...(kept.length > 0 ? ["Unfinished work stays:", ...kept.map((name) => `  ${oneLine(name)}`)] : []),
  ];
}
