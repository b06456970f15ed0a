import { type Command, Option } from "commander";
import {
  cancelSession,
  sessionList,
  sessionNews,
  sessionOutput,
  startSession,
  superviseSession,
} from "../../../app/operations/sessions.ts";
import { readStandardInput } from "../../../app/text-file.ts";
import { LIMITS } from "../../../model/limits.ts";
import { describeEnds, describeLaunch, sessionLine } from "../../../model/session.ts";
import { printable } from "../../../model/text.ts";
import { type CommandContext, inProject, subcommand } from "../command.ts";
import { interruptibly } from "../interrupt.ts";
import { entryText } from "../views/log.ts";
import { sessionJson, sessionTable } from "../views/sessions.ts";

type LaunchFlags = Omit<Parameters<typeof startSession.run>[1], "prompt">;

export function register(program: Command): void {
  const bg = subcommand(
    program,
    "bg",
    "run agents in the background, and continue or fork their conversations",
    'bg start "Find where tokens are checked" --agent claude',
    "bg output s-7hq2 --wait",
    'bg resume s-7hq2 "Now write a test for it"',
    'bg start "Try it with a cache" --fork --parent s-7hq2',
  ).enablePositionalOptions();

  withLaunchFlags(subcommand(bg, "start <prompt>", "start a session; - reads the prompt from standard input"))
    .option("--agent <name>", "claude, codex, gemini, opencode, or one from the settings")
    .option("--fork", "give it a copy of its parent's conversation")
    .addOption(
      new Option("--parent <id>", "the session or attempt to fork (default: the calling agent)").implies({
        fork: true,
      }),
    )
    .addOption(new Option("--resume <id>").hideHelp())
    .action(withNews(launch));
  withLaunchFlags(subcommand(bg, "resume <id> <prompt>", "give a session that has ended another turn"))
    .addOption(new Option("--fork").hideHelp())
    .action(
      withNews((context, resume: string, prompt: string, flags: LaunchFlags) =>
        launch(context, prompt, { ...flags, resume }),
      ),
    );
  subcommand(bg, "list", "list sessions, oldest first").action(withNews(list));
  subcommand(bg, "output <id>", "print a session's result, or its progress so far")
    .option("--wait", "wait for it to end, and exit 1 unless it finished")
    .option("--full", "print its whole transcript")
    .action(withNews(output));
  subcommand(bg, "cancel <id>", "stop a session, and those that it started").action(withNews(cancel));
  bg.command("supervise", { hidden: true }).action(inProject(supervise));
}

function withLaunchFlags(command: Command): Command {
  return command
    .option("-d, --description <text>", "a few words for the list (default: the start of the prompt)")
    .option("--model <name>", "the model, as the agent names it");
}

/** After the command's own answer, the caller is told of its sessions that have ended. */
function withNews<Args extends unknown[]>(
  action: (context: CommandContext, ...args: Args) => Promise<void>,
): (this: Command, ...args: Args) => Promise<void> {
  return inProject(async (context, ...args: Args) => {
    await action(context, ...args);
    const news = describeEnds(await context.client.call(sessionNews, {}));
    if (news) process.stderr.write(`${printable(news)}\n`);
  });
}

async function launch({ client, out }: CommandContext, given: string, flags: LaunchFlags): Promise<void> {
  const { description, agent, model, resume, fork, parent } = flags;
  const prompt = given === "-" ? readStandardInput() : given;
  const session = await client.call(startSession, { prompt, description, agent, model, resume, fork, parent });
  out.result(sessionJson(session), () => describeLaunch(session));
}

async function list({ client, out }: CommandContext): Promise<void> {
  const sessions = await client.call(sessionList, {});
  out.result(sessions.map(sessionJson), () =>
    sessions.length > 0 ? sessionTable(sessions) : "There are no background sessions.",
  );
}

async function output(
  context: CommandContext,
  id: string,
  { wait, full }: { wait?: boolean; full?: boolean },
): Promise<void> {
  const { client, out } = context;
  const { session, text, transcript } = await client.call(sessionOutput, { id, wait, full });
  const body = transcript?.map((entry) => `${entry.type === "prompt" ? "\n\n" : ""}${entryText(entry, true)}`).join("");
  out.result({ ...sessionJson(session), output: text, transcript }, () =>
    `${sessionLine(session)}\n\n${(body ?? printable(text)).trim()}`.trim(),
  );
  if (wait && session.status !== "finished") process.exitCode = 1;
}

async function cancel(context: CommandContext, id: string): Promise<void> {
  const session = await context.client.call(cancelSession, { id });
  context.out.result(sessionJson(session), () => sessionLine(session));
}

/** It is sent nothing if the launch was refused. */
async function supervise({ client }: CommandContext): Promise<void> {
  const orders = readStandardInput(LIMITS.programInputBytes);
  if (orders)
    await interruptibly((signal) => client.call(superviseSession, { orders: JSON.parse(orders) }, { signal }));
}
