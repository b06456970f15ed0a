import { type Command, Option } from "commander";
import { makeAnchorsFrom } from "../../../app/operations/anchors.ts";
import { add, addBlockers, edit, note, promote, removeBlockers } from "../../../app/operations/writing.ts";
import { readTextFile } from "../../../app/text-file.ts";
import { KINDS, type Kind } from "../../../model/task.ts";
import { parseKind, parsePriority } from "../../../model/vocabulary.ts";
import { type CommandContext, flag, inProject, literalText, nonEmpty, several, subcommand } from "../command.ts";
import { reportChange, reportChanges } from "../views/change.ts";

interface ContentFlags {
  title?: string;
  description?: string;
  bodyFile?: string;
  parent?: string | false;
  after?: string[];
  at?: string[];
  priority?: number;
  label?: string[];
  removeLabel?: string[];
  kind?: Kind;
  verify?: string | false;
  changesTests?: boolean;
}

export function register(program: Command): void {
  withContentFlags(
    subcommand(
      program,
      "add <title>",
      "add a task",
      'add "Reject expired tokens" -p 1 --label auth',
      'add "Document it" --after t-4k9x --parent t-8d3h',
    ),
  )
    .option("--after <id>", "wait for this task (repeatable)", several(String))
    .option(
      "--at <anchor>",
      "pin it to PATH, PATH:LINE, PATH:FROM-TO or PATH#Name (repeatable)",
      (anchor, earlier: string[] = []) => [...earlier, anchor],
    )
    .action(inProject(addOne));

  withContentFlags(
    subcommand(
      program,
      "edit <id...>",
      "change tasks; with no flags, open the file in $EDITOR",
      "edit t-4k9x -p high --label auth",
      "edit t-4k9x",
    ),
  )
    .option("--title <text>", "the new title")
    .option("--no-verify", "take its own check away")
    .option("--no-changes-tests", "take that leave away")
    .option("--no-parent", "move it to the top level")
    .option("--remove-label <label>", "take this label off (repeatable)", several(String))
    .action(inProject(editAll));

  subcommand(program, "note <id>", "add a note to a task", 'note t-4k9x "The clock skew is the cause"')
    .argument("<text>", "", literalText)
    .action(
      inProject(async ({ client, out }, id: string, text: string) =>
        reportChange(out, "Noted on", await client.call(note, { id, text })),
      ),
    );

  const dep = subcommand(
    program,
    "dep",
    "make a task wait for others, or stop it waiting",
    "dep add t-4k9x t-8d3h",
  ).enablePositionalOptions();
  subcommand(dep, "add <id> <blocker...>", "make the task wait for the blocker", "dep add t-4k9x t-8d3h").action(
    inProject(async ({ client, out }, id: string, blockers: string[]) =>
      reportChange(out, "Updated", await client.call(addBlockers, { id, blockers })),
    ),
  );
  subcommand(dep, "rm <id> <blocker...>", "stop the task waiting for the blocker", "dep rm t-4k9x t-8d3h").action(
    inProject(async ({ client, out }, id: string, blockers: string[]) =>
      reportChange(out, "Updated", await client.call(removeBlockers, { id, blockers })),
    ),
  );

  subcommand(program, "promote <id...>", "make a draft, and the tasks under it, available for work", "promote t-4k9x")
    .option("-m, --message <text>", "a remark for the history")
    .action(
      inProject(async ({ client, out }, ids: string[], { message }: { message?: string }) =>
        reportChanges(out, "Promoted", await client.call(promote, { ids, message })),
      ),
    );
}

function withContentFlags(command: Command): Command {
  return command
    .option("-d, --description <text>", "the description, in Markdown", literalText)
    .addOption(
      new Option("--body-file <file>", "read the description from a file, or - for standard input").conflicts(
        "description",
      ),
    )
    .option("--parent <id>", "put it under this task")
    .option("-p, --priority <n>", "0 (urgent) to 4; the default is 2", flag(parsePriority))
    .option("--verify <command>", "a check of its own, which must pass before it is done", nonEmpty)
    .option("--changes-tests", "let its work change what tests expect")
    .option("--label <label>", "add a label (repeatable)", several(String))
    .option("--kind <kind>", KINDS.join(", "), flag(parseKind));
}

async function addOne(context: CommandContext, title: string, flags: ContentFlags): Promise<void> {
  const { kind, priority, label: labels, after: dependsOn } = flags;
  const description = descriptionFrom(context, flags);
  const anchors = flags.at && (await context.client.call(makeAnchorsFrom, { at: flags.at }));
  const task = await context.client.call(add, {
    anchors,
    title,
    description,
    kind,
    priority,
    labels,
    dependsOn,
    parent: flags.parent || null,
    verify: flags.verify || undefined,
    changesTests: flags.changesTests,
  });
  reportChange(context.out, "Added", task);
}

async function editAll(context: CommandContext, ids: string[], flags: ContentFlags): Promise<void> {
  const { title, kind, priority, label: addLabels, removeLabel: removeLabels } = flags;
  const parent = flags.parent === false ? null : flags.parent;
  const change = {
    title,
    description: descriptionFrom(context, flags),
    kind,
    priority,
    parent,
    addLabels,
    removeLabels,
    verify: flags.verify === false ? "" : flags.verify,
    changesTests: flags.changesTests,
  };
  if (Object.values(change).every((value) => value === undefined)) {
    const { openInEditor } = await import("../editor.ts");
    return openInEditor(context, ids);
  }
  reportChanges(context.out, "Updated", await context.client.call(edit, { ids, change }));
}

function descriptionFrom({ cwd }: CommandContext, { description, bodyFile }: ContentFlags): string | undefined {
  return bodyFile === undefined ? description : readTextFile(cwd, bodyFile);
}
