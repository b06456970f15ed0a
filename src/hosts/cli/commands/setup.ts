import { Argument, type Command } from "commander";
import { createPatch, FILE_HEADERS_ONLY } from "diff";
import { HOSTS, type HostName } from "../../../app/setup/hosts.ts";
import { applySetup, coppiceCommand, type FileChange, planSetup } from "../../../app/setup/setup.ts";
import { printable } from "../../../model/text.ts";
import { type Context, inProject, subcommand } from "../command.ts";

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

function setup({ workspace, out }: Context, host: HostName, { dryRun = false, remove = false }): void {
  const { checkout } = workspace.repository;
  const changes = planSetup(checkout, host, remove ? "remove" : "add");
  if (!dryRun) applySetup(checkout, changes);
  if (!remove && coppiceCommand().length > 1) {
    out.warn("coppice is not on PATH, so these files name it by its place on this machine. Do not commit them.");
  }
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
