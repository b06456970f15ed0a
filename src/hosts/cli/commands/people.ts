import type { Command } from "commander";
import { answer, ask, land, report, take, tell, undo } from "../../../app/operations/people.ts";
import { parseSince } from "../../../model/duration.ts";
import { oneLine, shellWords, suggestion } from "../../../model/text.ts";
import { type CommandContext, flag, inProject, literalText, subcommand } from "../command.ts";
import { interruptibly } from "../interrupt.ts";
import { changeLine, reportChange } from "../views/change.ts";
import { reportLines, undoneLines } from "../views/report.ts";

export function register(program: Command): void {
  subcommand(program, "report", "show what landed, what needs you and what it cost", "report", "report --since 2d")
    .option("--since <time>", "how long ago, or a date (default: when the last run began)", flag(parseSince))
    .action(
      inProject(async ({ client, out }, { since }: { since?: number }) => {
        const result = await client.call(report, { since });
        out.result(result, () => reportLines(result));
      }),
    );
  subcommand(
    program,
    "ask <id>",
    "block a task until a person answers",
    'ask t-4k9x "Which digest?" --option SHA-256 --option SHA-512',
  )
    .argument("<question>", "", literalText)
    .option("--option <answer>", "an answer to choose", (option: string, earlier: string[] = []) => [
      ...earlier,
      option,
    ])
    .action(
      inProject(async ({ client, out }, id: string, question: string, { option }: { option?: string[] }) =>
        reportChange(out, "Waiting for an answer on", await client.call(ask, { id, question, options: option })),
      ),
    );
  subcommand(
    program,
    "answer <id>",
    "answer a task's question, and let its agent go on",
    'answer t-4k9x "The longer one"',
    "answer t-4k9x 2",
  )
    .argument("<text>", "your words, or the number of an option", literalText)
    .action(
      inProject(async ({ client, out }, id: string, text: string) =>
        reportChange(out, "Answered", await client.call(answer, { id, text })),
      ),
    );
  subcommand(
    program,
    "tell <id>",
    "say something to the agent that has a task",
    'tell t-4k9x "Keep the cache in memory"',
  )
    .argument("<text>", "", literalText)
    .action(inProject(tellAgent));
  subcommand(
    program,
    "take <id>",
    "stop a task's agent, and get a worktree in which to go on by hand",
    "take t-4k9x",
  ).action(inProject(takeOver));
  subcommand(program, "land <id>", "check and land a task's latest work, with no agent", "land t-4k9x").action(
    inProject(landWork),
  );
  subcommand(
    program,
    "undo <id>",
    "revert a landed task through the check, and open it again",
    'undo t-4k9x -m "It breaks the export"',
  )
    .requiredOption("-m, --message <text>", "what is wrong, for the next attempt", literalText)
    .action(
      inProject(async ({ client, out }, id: string, { message }: { message: string }) => {
        const undone = await interruptibly((signal) => client.call(undo, { id, message }, { signal }));
        out.result(undone, () => undoneLines(undone));
      }),
    );
}

async function tellAgent({ client, out }: CommandContext, id: string, text: string): Promise<void> {
  const { task, reaches } = await client.call(tell, { id, text });
  out.result({ ...task, reaches }, () => [
    changeLine("Noted on", task),
    reaches === "now"
      ? "Its agent will hear this before its work can land."
      : "No agent has it now. The next one will be given this.",
  ]);
}

async function takeOver({ client, out }: CommandContext, id: string): Promise<void> {
  const taken = await interruptibly((signal) => client.call(take, { id }, { signal }));
  const { task, path, conflicts } = taken;
  out.result(taken, () => [
    changeLine("Took", task),
    `  cd ${oneLine(shellWords(path))}`,
    ...(conflicts.length > 0 ? [oneLine(`Resolve the conflict markers in ${conflicts.join(", ")}.`)] : []),
    oneLine(`There is no need to commit. ${suggestion("land", task.id)} checks and lands what is there.`),
  ]);
}

async function landWork({ client, out }: CommandContext, id: string): Promise<void> {
  const landed = await interruptibly((signal) => client.call(land, { id }, { signal }));
  out.result(landed, () => [
    changeLine("Finished", landed.task),
    `Landed on ${oneLine(landed.target)} as ${landed.commit.slice(0, 10)}.`,
  ]);
}
