import type { Command } from "commander";
import { openClient } from "../../../app/client.ts";
import { importTasks } from "../../../app/operations/importing.ts";
import { move } from "../../../app/operations/lifecycle.ts";
import { init } from "../../../app/operations/upkeep.ts";
import { commitsIn, makeSample } from "../../../app/setup/demo.ts";
import { SAMPLE_FILES } from "../../../app/setup/demo-sample.ts";
import { invocation, subcommand } from "../command.ts";
import { paint } from "../output.ts";
import { summaryLines } from "../views/run-summary.ts";
import { runWithProgress, showSummary } from "./run.ts";

const FEEDBACK = "Keep that test, and make it pass.";

export function register(program: Command): void {
  subcommand(program, "demo", "watch a run on a sample repository, with no key or account", "demo").action(demo);
}

async function demo(this: Command): Promise<void> {
  const { out, options } = invocation(this);
  const say = (...lines: string[]) => out.json || out.print(lines);
  const sample = makeSample();
  say(
    `${paint("bold", "Coppice demo")}, in ${sample}`,
    "The agent is a scripted stand-in, not a model. The worktrees, checks and commits are real.",
    "",
    ...(SAMPLE_FILES["PLAN.md"] ?? "").split("\n").map((line) => paint("dim", `  ${line}`.trimEnd())),
  );

  const client = openClient({ ...options, cwd: sample, create: true });
  try {
    await client.call(init, {});
    await client.call(importTasks, { path: "PLAN.md" });
    const context = { client, cwd: sample, out };
    let summary = await runWithProgress(context, {});
    const held = summary.unfinished.filter(({ status }) => status === "review").map(({ id }) => id);
    if (held.length > 0 && summary.stopped === null) {
      say(
        ...summaryLines(summary),
        "",
        `The demo now plays you: coppice reject ${held.join(" ")} -m "${FEEDBACK}"`,
        "",
      );
      await client.call(move, { ids: held, verb: "reject", message: FEEDBACK });
      summary = await runWithProgress(context, {});
    }
    showSummary(out, summary);
  } finally {
    client.close();
  }
  say(
    "",
    commitsIn(sample),
    "",
    "In your own repository:",
    "  coppice init",
    "  coppice import path/to/tasks.md",
    "  coppice run --agent claude",
  );
}
