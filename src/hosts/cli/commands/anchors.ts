import type { Command } from "commander";
import { changeAnchors, codeContext, drift, scan } from "../../../app/operations/anchors.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { plural } from "../../../model/text.ts";
import { type CommandContext, inProject, subcommand } from "../command.ts";

const views = () => import("../views/anchors.ts");

export function register(program: Command): void {
  subcommand(program, "context <id>", "show a task with its code as that is now", "context t-4k9x").action(
    inProject(context),
  );

  subcommand(program, "drift", "list unfinished tasks whose code has changed or gone", "drift --check")
    .option("--check", "exit 1 if there are any")
    .action(inProject(showDrift));

  subcommand(program, "scan [path...]", "turn TODO and FIXME comments into anchored tasks", "scan src --dry-run")
    .option("--draft", "add them as drafts, which no run takes until they are promoted")
    .option("--dry-run", "show what would be added")
    .action(inProject(scanComments));

  const anchor = subcommand(
    program,
    "anchor",
    "pin a task to code, unpin it, or accept how its code has changed",
    "anchor add t-4k9x src/login.ts#Login.authenticate",
    "anchor rm t-4k9x src/login.ts",
    "anchor accept t-4k9x",
  ).enablePositionalOptions();
  const changes = [
    ["add <id> <anchor...>", "pin it to PATH, PATH:LINE, PATH:FROM-TO or PATH#Name", "add", "Anchored"],
    ["rm <id> <anchor...>", "take off an anchor, given by name or by its number from 1", "rm", "Updated"],
    ["accept <id> [anchor...]", "take the present code as the new baseline", "accept", "Accepted the code of"],
  ] as const;
  for (const [usage, description, how, done] of changes) {
    subcommand(anchor, usage, description).action(
      inProject(async ({ client, out }, id: string, anchors: string[]) => {
        const task = await client.call(changeAnchors, { id, how, anchors });
        (await import("../views/change.ts")).reportChange(out, done, task);
      }),
    );
  }
}

async function context({ client, out }: CommandContext, id: string): Promise<void> {
  const found = await client.call(codeContext, { id });
  out.print(out.json ? JSON.stringify(found) : (await views()).contextPage(found));
  const errors = found.anchors.flatMap((located) => (located.state === "gone" && located.error) || []);
  if (errors.length > 0) throw new CoppiceError("invalid_input", `${found.task.file}: ${errors.join(" ")}`);
}

async function showDrift({ client, out }: CommandContext, { check }: { check?: boolean }): Promise<void> {
  const drifted = await client.call(drift, {});
  out.print(out.json ? JSON.stringify(drifted) : (await views()).driftLines(drifted));
  if (check && drifted.length > 0) {
    const advice = 'Review each with "coppice context ID", then run "coppice anchor accept ID".';
    throw new CoppiceError("stale", `The code of ${plural(drifted.length, "task")} has changed. ${advice}`);
  }
}

async function scanComments(
  { client, out }: CommandContext,
  paths: string[],
  { dryRun, draft }: { dryRun?: boolean; draft?: boolean },
): Promise<void> {
  const result = await client.call(scan, { paths, dryRun, draft });
  out.print(out.json ? JSON.stringify(result) : (await views()).scanLines(result));
}
