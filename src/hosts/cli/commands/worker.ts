import { type Command, Option } from "commander";
import { work } from "../../../app/operations/running.ts";
import type { WorkerEvent } from "../../../app/results.ts";
import { oneLine, plural } from "../../../model/text.ts";
import { type CommandContext, inProject, NO_SANDBOX, nonEmpty, subcommand, wholeNumber } from "../command.ts";
import { interruptibly } from "../interrupt.ts";
import { type QueueFlags, queueFrom, withQueueOptions } from "../queue-flags.ts";

interface WorkerFlags extends QueueFlags {
  agent?: string;
  exec?: string;
  model?: string;
  jobs?: number;
  sandbox: boolean;
}

export function register(program: Command): void {
  const command = subcommand(
    program,
    "worker",
    'carry out attempts for a "run --queue" on another machine',
    "worker --queue postgres://coppice@db/coppice --agent claude -j 4",
  )
    .option("--agent <name>", "claude, codex, gemini, opencode, or one from the settings", nonEmpty)
    .addOption(new Option("--exec <command>", "a shell command as the agent").argParser(nonEmpty).conflicts("agent"))
    .option("--model <name>", "the model, as the agent names it", nonEmpty)
    .option("-j, --jobs <n>", "how many agents at once (default: by CPUs and memory)", wholeNumber(1, 1000))
    .option(...NO_SANDBOX);
  withQueueOptions(command, "the PostgreSQL database that has the jobs").action(inProject(serve));
}

async function serve(
  { client, out }: CommandContext,
  { agent, exec, model, jobs, sandbox, ...flags }: WorkerFlags,
): Promise<void> {
  const queue = queueFrom(flags);
  const say = (line: string) => (out.json ? console.error(oneLine(line)) : out.print(oneLine(line)));
  const summary = await interruptibly((drain, stop) => {
    drain.addEventListener("abort", () => say("Finishing the attempts under way. Signal again to end them now."));
    return client.call(
      work,
      { queue, agent, exec, model, jobs, unconfined: !sandbox },
      { signal: drain, again: stop, emit: (event) => say(describe(event)) },
    );
  });
  out.result(summary, () => `Stopped after ${plural(summary.attempts, "attempt")}.`);
}

function describe(event: WorkerEvent): string {
  switch (event.type) {
    case "start":
      return `Worker ${event.name} is on the queue "${event.project}", with ${plural(event.slots, "slot")}.`;
    case "begin":
      return `${event.attempt.task}  began  ${event.attempt.title}`;
    case "end": {
      const kept = event.kept ? `, but its work was not taken and is on the branch ${event.kept}` : "";
      return `${event.attempt.task}  ${event.result.outcome.replace("_", " ")}${kept}`;
    }
    case "notice":
      return event.message;
  }
}
