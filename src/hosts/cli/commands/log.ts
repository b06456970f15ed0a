import type { Command } from "commander";
import { follow, log, recent } from "../../../app/operations/history.ts";
import type { Followed } from "../../../app/queries/follow.ts";
import { explanationOf } from "../../../model/attempt-state.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { printable } from "../../../model/text.ts";
import { type CommandContext, inProject, subcommand, wholeNumber } from "../command.ts";
import { standing } from "../views/attempt.ts";
import { attemptHeading, entryText, recentLines, taskLogPage } from "../views/log.ts";

interface LogFlags {
  limit: number;
  attempt?: number;
  follow?: boolean;
  full?: boolean;
}

export function register(program: Command): void {
  subcommand(
    program,
    "log [id]",
    "show recent history, or a task's history with each attempt's transcript, diff and check",
    "log",
    "log t-4k9x --follow",
  )
    .option("--limit <n>", "with no id, how many entries", wholeNumber(1), 50)
    .option("--attempt <n>", "only this attempt", wholeNumber(1))
    .option("-f, --follow", "print the latest attempt as it goes, until it ends")
    .option("--full", "also prompts, thoughts and all of long output")
    .action(inProject(showLog));
}

async function showLog(context: CommandContext, id: string | undefined, flags: LogFlags): Promise<void> {
  const { client, out } = context;
  const { full = false } = flags;
  if (id === undefined) {
    if (flags.follow || flags.attempt) throw new CoppiceError("usage", "--follow and --attempt need a task's id.");
    const entries = await client.call(recent, { limit: flags.limit });
    return out.result(entries, () => recentLines(entries));
  }
  if (flags.follow) {
    await showAsItGoes(context, id, full);
    if (!out.json) return;
  }
  const record = await client.call(log, { id, attempt: flags.attempt });
  out.result(record, () => taskLogPage(record, full));
}

/** With `--json` it only waits, so that standard output holds one value. */
async function showAsItGoes({ client, out }: CommandContext, id: string, full: boolean): Promise<void> {
  const emit = (event: Followed) => {
    if (event.type === "begin") out.print(attemptHeading(event.attempt));
    else if (event.type === "entry") process.stdout.write(entryText(event.entry, full));
    else
      out.print(
        `\n${standing(event.attempt)[0]}\n${printable(explanationOf(event.attempt) ?? event.check ?? "").trim()}`,
      );
  };
  await client.call(follow, { id }, out.json ? {} : { emit });
}
