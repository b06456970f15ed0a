import type { Command } from "commander";
import { claim, move } from "../../../app/operations/lifecycle.ts";
import { parseDuration } from "../../../model/duration.ts";
import type { TransitionOptions } from "../../../model/requests.ts";
import { oneLine } from "../../../model/text.ts";
import type { LifecycleVerb } from "../../../model/transitions.ts";
import { type CommandContext, flag, inProject, literalText, several, subcommand } from "../command.ts";
import { interruptibly } from "../interrupt.ts";
import { changeLine, reportChange } from "../views/change.ts";

const VERBS: Record<LifecycleVerb, { help: string; message: string; past: string; example: string }> = {
  release: { help: "give a claimed task back", message: "why", past: "Released", example: "Out of time" },
  submit: {
    help: "hand in a claimed task for review",
    message: "what was done",
    past: "Submitted",
    example: "Added the check",
  },
  accept: {
    help: "accept a submitted task, checking and landing its work if a run left any",
    message: "a remark",
    past: "Accepted",
    example: "Looks right",
  },
  reject: { help: "send a submitted task back", message: "the feedback", past: "Rejected", example: "It needs a test" },
  done: { help: "finish a task", message: "the resolution", past: "Finished", example: "Fixed in the parser" },
  block: { help: "set a task aside", message: "the reason", past: "Blocked", example: "Waiting for an API key" },
  fail: { help: "give a task up as failed", message: "the reason", past: "Failed", example: "Cannot reproduce" },
  cancel: { help: "call off a task and all under it", message: "the reason", past: "Cancelled", example: "Not needed" },
  reopen: {
    help: "open a finished, blocked or failed task again",
    message: "why",
    past: "Reopened",
    example: "It came back",
  },
};

interface MoveFlags extends TransitionOptions {
  commit?: string;
}

interface ClaimFlags {
  lease?: number;
  message?: string;
  under?: string;
  label?: string[];
}

export function register(program: Command): void {
  subcommand(
    program,
    "claim [id]",
    "take a task, or the best ready one; claim again to renew",
    "claim",
    "claim t-4k9x --lease 2h",
  )
    .option("--lease <time>", "how long the claim lasts (default: 30m)", flag(parseDuration))
    .option("--under <id>", "with no id, choose among this task's descendants")
    .option("--label <label>", "with no id, choose among tasks with this label", several(String))
    .option("-m, --message <text>", "a remark for the history")
    .action(inProject(take));

  for (const [verb, { help, message, example }] of Object.entries(VERBS)) {
    const command = subcommand(program, `${verb} <id...>`, help, `${verb} t-4k9x -m "${example}"`)
      .option("-m, --message <text>", message, literalText)
      .option("--force", "even if someone else holds it, it has unfinished children, or its own check fails")
      .action(
        inProject((context, ids: string[], flags: MoveFlags) => apply(context, verb as LifecycleVerb, ids, flags)),
      );
    if (verb === "accept" || verb === "reject")
      command.option("--commit <sha>", "refuse if the work is no longer this commit");
  }
}

async function take({ client, out }: CommandContext, id: string | undefined, flags: ClaimFlags): Promise<void> {
  const options = { leaseMs: flags.lease, message: flags.message, under: flags.under, labels: flags.label };
  reportChange(out, "Claimed", await client.call(claim, { id, ...options }));
}

async function apply(
  { client, out }: CommandContext,
  verb: LifecycleVerb,
  ids: string[],
  { message, force, commit }: MoveFlags,
): Promise<void> {
  const call = (signal?: AbortSignal) => client.call(move, { ids, verb, message, force, commit }, { signal });
  const results = await (verb === "accept" || verb === "done" ? interruptibly(call) : call());
  const tasks = results.map(({ task, madeReady }) => ({ ...task, madeReady: madeReady.map(({ id }) => id) }));
  out.result(tasks.length === 1 ? tasks[0] : tasks, () =>
    results.flatMap(({ task, closed, madeReady, landed }) => [
      changeLine(VERBS[verb].past, task),
      ...(landed ? [`Landed on ${oneLine(landed.target)} as ${landed.commit.slice(0, 10)}.`] : []),
      ...closed.map((project) => changeLine("Closed", project)),
      ...madeReady.map((freed) => changeLine("Now ready:", freed)),
    ]),
  );
}
