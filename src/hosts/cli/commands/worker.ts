import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { oneLine, plural } from "../../../model/text.ts";
import { runWorker, type WorkerEvent } from "../../../work/fleet/worker/worker.ts";
import { invocation, nonEmpty, subcommand, wholeNumber } from "../command.ts";
import { interruptibly } from "../interrupt.ts";
import { fleetAddress, type QueueFlags, withQueueOptions } from "../queue-flags.ts";

interface WorkerFlags extends QueueFlags {
  agent?: string;
  exec?: string;
  model?: string;
  jobs?: number;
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
    .option("-j, --jobs <n>", "how many agents at once (default: by CPUs and memory)", wholeNumber(1, 1000));
  withQueueOptions(command, "the PostgreSQL database that has the jobs").action(work);
}

async function work(this: Command, { agent, exec, model, jobs, ...flags }: WorkerFlags): Promise<void> {
  const { out, options } = invocation(this);
  const address = await fleetAddress(flags);
  const say = (line: string) => (out.json ? console.error(oneLine(line)) : out.print(oneLine(line)));
  const summary = await interruptibly((drain, stop) => {
    drain.addEventListener("abort", () => say("Finishing the attempts under way. Signal again to end them now."));
    const settings = { agent, model, jobs };
    const onEvent = (event: WorkerEvent) => say(describe(event));
    return runWorker({ ...address, cwd: resolve(options.cwd ?? "."), exec, settings, drain, stop, onEvent });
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
