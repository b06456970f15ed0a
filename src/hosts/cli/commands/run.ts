import { createWriteStream } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { check, detach, pause, preview, type RunInput, run, stop } from "../../../app/operations/running.ts";
import type { RunEvent } from "../../../app/results.ts";
import { readStandardInput } from "../../../app/text-file.ts";
import { type Reply, replyFor } from "../../../model/call.ts";
import { parseDuration } from "../../../model/duration.ts";
import { LIMITS } from "../../../model/limits.ts";
import type { RunSummary } from "../../../model/run-summary.ts";
import { oneLine, plural } from "../../../model/text.ts";
import {
  type CommandContext,
  FROM,
  flag,
  inProject,
  NO_SANDBOX,
  nonEmpty,
  several,
  subcommand,
  wholeNumber,
  withCommonOptions,
} from "../command.ts";
import { interruptibly } from "../interrupt.ts";
import type { Output } from "../output.ts";
import { type QueueFlags, queueFrom, withQueueOptions } from "../queue-flags.ts";
import { RunProgress } from "../views/run-progress.ts";
import { previewLines, summaryLines } from "../views/run-summary.ts";
import { trialLines } from "../views/trial.ts";

interface RunFlags
  extends QueueFlags,
    Pick<RunInput, "from" | "into" | "exec" | "grouped" | "watch" | "push" | "autoMerge"> {
  agent?: string;
  model?: string;
  verify?: string | false;
  jobs?: number;
  retries?: number;
  timeout?: number;
  idleTimeout?: number;
  budget?: number;
  review?: true | "agent" | "human";
  reviewer?: string;
  pr?: boolean;
  prPerTask?: boolean;
  publish?: boolean;
  sandbox: boolean;
  label?: string[];
  detach?: boolean;
  dryRun?: boolean;
}

export function register(program: Command): void {
  const command = subcommand(
    program,
    "run [root...]",
    "run agents on whatever is ready, and land the work that passes the check",
    'run --agent claude --verify "npm test"',
    'run t-4k9x --agent codex --verify "make check" --into add-search --grouped',
    'run --from "github:acme/app#12" --agent claude --verify "npm test" --pr',
    "run --pr-per-task --watch",
    "run --label bug --watch --detach",
    "run --dry-run",
  )
    .option("--agent <name>", "claude, codex, gemini, opencode, or one from the settings", nonEmpty)
    .addOption(
      new Option("--exec <command>", "a shell command as the agent; the prompt is on its standard input")
        .argParser(nonEmpty)
        .conflicts("agent"),
    )
    .option("--model <name>", "the model, as the agent names it", nonEmpty)
    .option("--verify <command>", "must pass before work lands (default: the project's usual check)", nonEmpty)
    .option("--no-verify", "land work with no check")
    .option(...NO_SANDBOX)
    .option("-j, --jobs <n>", "how many agents at once (default: by CPUs and memory)", wholeNumber(1, 1000))
    .option("--retries <n>", "further attempts after one that fails (default: 2)", wholeNumber(0, 100))
    .option("--into <branch>", "land on this branch, making it if need be (default: the one checked out)", nonEmpty)
    .addOption(
      new Option("--pr", "land on a new branch, and deliver it as one pull request on GitHub").conflicts("watch"),
    )
    .option("--pr-per-task", "open a pull request on GitHub for each task, and see it through")
    .option("--auto-merge", "with --pr-per-task, have GitHub merge each once its rules allow")
    .option("--push", "land on the remote's branch, and share the tasks with other clones that do")
    .option("--grouped", "one attempt, check and commit for each section of a plan")
    .addOption(
      new Option("--review [by]", "have work approved first, by a second agent or a person").choices([
        "agent",
        "human",
      ]),
    )
    .option("--reviewer <name>", "the agent that reviews (default: the one that works)", nonEmpty)
    .option("--timeout <time>", "the longest that an agent may take (default: 1h)", flag(parseDuration))
    .option("--idle-timeout <time>", "the longest that an agent may be silent (default: 15m)", flag(parseDuration))
    .option("--budget <usd>", "stop when agents have reported this much cost", dollars)
    .option(...FROM)
    .option("--label <label>", "only tasks with this label, and all under them", several(nonEmpty))
    .addOption(new Option("--detach", 'go on without this terminal, until "coppice stop"').conflicts("dryRun"))
    .option("--watch", "stay, and take new tasks as they come")
    .option("--dry-run", "print the order, the concurrency and the critical path, and change nothing");
  withQueueOptions(command, "send attempts to workers through this PostgreSQL database")
    .option("--publish", "with --queue, let commits that you have not pushed go to the remote too")
    .action(inProject(start));

  subcommand(
    program,
    "check",
    "set up a fresh worktree, try a commit and run the check, as a run would",
    "check",
    'check --verify "make test"',
  )
    .option("--verify <command>", "the check (default: from the settings, or the project's usual one)", nonEmpty)
    .option("--into <branch>", "try this branch (default: the one checked out)", nonEmpty)
    .option(...NO_SANDBOX)
    .action(inProject(tryProject));

  subcommand(program, "pause", "let the attempts under way finish, and start no more", "pause").action(
    inProject((context) => setPause(context, true)),
  );
  subcommand(program, "resume", "let paused runs go on", "resume").action(
    inProject((context) => setPause(context, false)),
  );
  subcommand(program, "stop [run]", "end a run, or every one, as Ctrl-C would", "stop").action(
    inProject(async ({ client, out }, run: string | undefined) => {
      const runs = await client.call(stop, { run });
      out.result(
        { runs },
        () => `Stopped ${plural(runs.length, "run")}. Work so far is kept, and "coppice run" carries on.`,
      );
    }),
  );
  withCommonOptions(program.command("detached-run", { hidden: true })).action(inProject(runDetached));
}

async function start(context: CommandContext, roots: string[], flags: RunFlags): Promise<void> {
  const { from, into, exec, grouped, watch, agent, model, jobs, retries, reviewer } = flags;
  const input: RunInput = {
    labels: flags.label,
    ...{ roots, from, into, exec, grouped, watch, agent, model, jobs, retries, reviewer },
    verify: flags.verify || undefined,
    unchecked: flags.verify === false,
    unconfined: !flags.sandbox,
    timeoutMs: flags.timeout,
    idleTimeoutMs: flags.idleTimeout,
    budgetUsd: flags.budget,
    review: flags.review === true ? "agent" : flags.review,
    pullRequest: flags.pr,
    pullRequestPerTask: flags.prPerTask,
    ...{ push: flags.push, autoMerge: flags.autoMerge, remote: flags.remote, publish: flags.publish },
    queue: flags.queue === undefined ? undefined : queueFrom(flags),
  };
  if (flags.dryRun) {
    const result = await context.client.call(preview, input);
    context.out.result(result, () => previewLines(result));
  } else if (flags.detach) {
    const started = await context.client.call(detach, input);
    context.out.result(started, () => [
      `The run ${started.run} goes on by itself, and prints to ${oneLine(started.log)}`,
      '"coppice report" shows how it is going, and "coppice stop" ends it.',
    ]);
  } else showSummary(context.out, await runWithProgress(context, input));
}

async function tryProject(
  { client, out }: CommandContext,
  { verify, into, sandbox }: { verify?: string; into?: string; sandbox: boolean },
): Promise<void> {
  const report = await interruptibly((signal) =>
    client.call(check, { verify, into, unconfined: !sandbox }, { signal }),
  );
  out.result(report, () => trialLines(report));
  if (!report.ok) process.exitCode = 1;
}

export function runWithProgress(
  { client, out }: CommandContext,
  input: RunInput,
  onOpen?: (run: string) => void,
): Promise<RunSummary> {
  const progress = new RunProgress(out);
  const emit = (event: RunEvent) => (event.type === "open" ? onOpen?.(event.run) : progress.show(event));
  return interruptibly((signal) => client.call(run, input, { signal, emit })).finally(() => progress.close());
}

/** Is the process that `run --detach` starts. That waits on descriptor 3 to hear whether the run began. */
async function runDetached(context: CommandContext): Promise<void> {
  let hasAnswered = false;
  const answer = (reply: Reply) => {
    if (hasAnswered) return;
    hasAnswered = true;
    createWriteStream("", { fd: 3 })
      .on("error", () => {})
      .end(JSON.stringify(reply));
  };
  const input = JSON.parse(readStandardInput(LIMITS.programInputBytes));
  const summary = await runWithProgress(context, input, (value) => answer({ value })).catch((error) => {
    answer(replyFor(error));
    throw error;
  });
  showSummary(context.out, summary);
}

/** It also sets the exit status. */
export function showSummary(out: Output, summary: RunSummary): void {
  out.result(summary, () => summaryLines(summary));
  if (!summary.complete) process.exitCode = 1;
}

async function setPause({ client, out }: CommandContext, paused: boolean): Promise<void> {
  const runs = await client.call(pause, { paused });
  const count = plural(runs.length, "run");
  out.result({ runs, paused }, () =>
    paused ? `Paused ${count}. "coppice resume" lets it go on.` : `Resumed ${count}.`,
  );
}

function dollars(value: string): number {
  const amount = /^\$?(\d+(\.\d+)?|\.\d+)$/.exec(value.trim())?.[1];
  if (!Number(amount)) throw new InvalidArgumentError("Give an amount in US dollars above 0, such as 5 or 12.50.");
  return Number(amount);
}
