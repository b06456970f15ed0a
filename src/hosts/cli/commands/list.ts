import { type Command, Option } from "commander";
import { list } from "../../../app/operations/reading.ts";
import type { TaskRow } from "../../../app/results.ts";
import { KINDS, type Kind, STATUSES, type Status } from "../../../model/task.ts";
import { parseKind, parsePriority, parseStatus } from "../../../model/vocabulary.ts";
import { type CommandContext, FROM, flag, inProject, several, subcommand, wholeNumber } from "../command.ts";
import { taskTable } from "../views/task-table.ts";

interface ListFlags {
  status?: Status[];
  all?: boolean;
  under?: string;
  label?: string[];
  kind?: Kind[];
  assignee?: string;
  priority?: number;
  file?: string;
  touching?: string;
  limit?: number;
  from?: string;
}

export function register(program: Command): void {
  withFilters(
    subcommand(program, "list", "list unfinished tasks", "list --label auth", "list --status done --under t-8d3h"),
  )
    .addOption(fromOption())
    .action(inProject((context, flags: ListFlags) => present(context, "list", flags)));
  withFilters(subcommand(program, "ready", "list the tasks that can start now, best first", "ready --limit 5"))
    .addOption(fromOption())
    .action(inProject((context, flags: ListFlags) => present(context, "ready", flags)));
  withFilters(
    subcommand(
      program,
      "search <text...>",
      "find tasks by the words in their titles, descriptions and notes, best first",
      "search expired token",
      `search '"clock skew"' --status open`,
    ),
  ).action(
    inProject((context, words: string[], flags: ListFlags) => present(context, "search", flags, words.join(" "))),
  );
}

/** Only Coppice's own tasks are anchored to code. */
function fromOption(): Option {
  return new Option(...FROM).conflicts(["file", "touching"]);
}

function withFilters(command: Command): Command {
  return command
    .option("--status <status>", STATUSES.join(", "), several(parseStatus))
    .option("--all", "include finished tasks")
    .option("--under <id>", "only this task's descendants")
    .option("--label <label>", "only tasks with this label (repeatable)", several(String))
    .option("--kind <kind>", KINDS.join(", "), several(parseKind))
    .option("--assignee <name>", "only this holder's tasks")
    .option("-p, --priority <n>", "only this priority", flag(parsePriority))
    .option("--file <path>", "only tasks whose anchored code is now in this file or folder")
    .option("--touching <rev>", "only tasks whose anchored code `git diff REV` changes")
    .option("--limit <n>", "at most this many", wholeNumber(0));
}

async function present(
  { client, out }: CommandContext,
  query: "list" | "ready" | "search",
  flags: ListFlags,
  text?: string,
): Promise<void> {
  const {
    status: statuses,
    label: labels,
    kind: kinds,
    all,
    under,
    assignee,
    priority,
    limit,
    from,
    file,
    touching,
  } = flags;
  const filter = { statuses, labels, kinds, all, under, assignee, priority, limit };
  const json = await client.call(list, { query, text, filter, from, file, touching, asRows: !out.json });
  if (out.json) return out.print(json);
  const tasks: TaskRow[] = JSON.parse(json);
  const none = query === "ready" ? "No task is ready." : "No tasks match.";
  out.print(tasks.length > 0 ? taskTable(tasks) : none);
}
