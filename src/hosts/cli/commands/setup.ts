import { Argument, type Command } from "commander";
import { createPatch, FILE_HEADERS_ONLY } from "diff";
import { equip } from "../../../app/operations/equipping.ts";
import { HOSTS, type HostName } from "../../../app/setup/hosts.ts";
import type { FileChange } from "../../../app/setup/setup.ts";
import { printable } from "../../../model/text.ts";
import { type CommandContext, inProject, subcommand } from "../command.ts";

export function register(program: Command): void {
  subcommand(
    program,
    "setup",
    "give an agent that you use yourself the tools, and each file's tasks as it opens it",
    "setup claude",
    "setup opencode --dry-run",
    "setup codex --remove",
  )
    .addArgument(new Argument("<host>", "the agent").choices(Object.keys(HOSTS)))
    .option("--dry-run", "print the changes, and make none")
    .option("--remove", "take out what setup added")
    .action(inProject(setup));
}

async function setup(
  { client, out }: CommandContext,
  host: HostName,
  { dryRun = false, remove = false },
): Promise<void> {
  const changes = await client.call(equip, { host, remove, dryRun });
  const files = changes.map((change) => ({ path: change.path, change: verbFor(change), diff: diffOf(change) }));
  out.result({ host, dryRun, files }, () => {
    if (files.length === 0)
      return remove ? `There is nothing of Coppice's in ${host}'s settings.` : `${host} is set up already.`;
    if (dryRun) return files.map(({ diff }) => printable(diff));
    return [...files.map(({ path, change }) => `${change.padEnd(7)}  ${path}`), ...(remove ? [] : [HOSTS[host].next])];
  });
}

function verbFor({ before, after }: FileChange): string {
  return before === undefined ? "created" : after === undefined ? "deleted" : "updated";
}

/** With no lines of context, which may hold another server's key. */
function diffOf({ path, before = "", after = "" }: FileChange): string {
  return createPatch(path, before, after, undefined, undefined, { context: 0, headerOptions: FILE_HEADERS_ONLY });
}
