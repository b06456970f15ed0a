import { type Command, Option } from "commander";
import { KINDS, type Kind, STATUSES, type Status } from "../../../model/task.ts";
import { parseKind, parsePriority, parseStatus } from "../../../model/vocabulary.ts";
import { selectRows, selectTasksAsJson } from "../../../platform/store/task-lists.ts";
import { type ListOptions, listFilter, readyFilter } from "../../../tracking/tasks/read.ts";
import { searchFilter } from "../../../tracking/tasks/search.ts";
import { type Context, FROM, flag, inProject, several, subcommand, wholeNumber } from "../command.ts";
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
    .action(inProject((context, flags: ListFlags) => present(context, listFilter, flags, "No tasks match.")));
  withFilters(subcommand(program, "ready", "list the tasks that can start now, best first", "ready --limit 5"))
    .addOption(fromOption())
    .action(inProject((context, flags: ListFlags) => present(context, readyFilter, flags, "No task is ready.")));
  withFilters(
    subcommand(
      program,
      "search <text...>",
      "find tasks by the words in their titles, descriptions and notes, best first",
      "search expired token",
      `search '"clock skew"' --status open`,
    ),
  ).action(
    inProject((context, words: string[], flags: ListFlags) =>
      present(
        context,
        (workspace, options) => searchFilter(workspace, words.join(" "), options),
        flags,
        "No tasks match.",
      ),
    ),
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
  { workspace, out }: Context,
  query: typeof listFilter,
  flags: ListFlags,
  none: string,
): Promise<void> {
  const { status: statuses, label: labels, kind: kinds, all, under, assignee, priority, limit } = flags;
  const options: ListOptions = { statuses, labels, kinds, all, under, assignee, priority, limit };
  if (flags.from !== undefined) {
    const { listFrom } = await import("../../../tracking/trackers/listing.ts");
    const tasks = await listFrom(workspace, flags.from, { ...options, ready: query === readyFilter });
    return out.result(tasks, () => (tasks.length > 0 ? taskTable(tasks) : none));
  }
  if (flags.file !== undefined || flags.touching !== undefined) {
    options.ids = await (await import("../../../tracking/anchors/tasks/queries.ts")).idsByCode(
      workspace,
      flags,
      options,
    );
  }
  const filter = query(workspace, options);
  if (out.json) return out.print(selectTasksAsJson(workspace.db, filter));
  const tasks = selectRows(workspace.db, filter);
  out.print(tasks.length > 0 ? taskTable(tasks) : none);
}
