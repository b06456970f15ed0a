import { buffer } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { callerOfThisProcess } from "../../../app/tools/calling-agent.ts";
import type { Caller } from "../../../model/caller.ts";
import { type Delegation, delegate } from "../../../model/capabilities/sessions.ts";
import { describeEnds, describeLaunch, sessionLine } from "../../../model/session.ts";
import { decodeText, printable } from "../../../model/text.ts";
import { mergeEntries, readTranscript } from "../../../platform/agents/transcript.ts";
import { transcriptPath } from "../../../platform/project/attempt-files.ts";
import { acpSessions } from "../../../work/sessions/acp-host.ts";
import { conversationNamed } from "../../../work/sessions/fork/parent.ts";
import { takeNews } from "../../../work/sessions/ledger.ts";
import { type Context, inProject, subcommand } from "../command.ts";
import { interruptibly } from "../interrupt.ts";
import { entryText } from "../views/log.ts";
import { sessionJson, sessionTable } from "../views/sessions.ts";

type LaunchFlags = Omit<Delegation, "caller" | "prompt"> & { parent?: string };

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

function callerOf({ workspace }: Context): Caller {
  return callerOfThisProcess(workspace);
}

/** After the command's own answer, the caller is told of its sessions that have ended. */
function withNews<Args extends unknown[]>(
  action: (context: Context, ...args: Args) => Promise<void>,
): (this: Command, ...args: Args) => Promise<void> {
  return inProject(async (context, ...args: Args) => {
    await action(context, ...args);
    const news = describeEnds(await takeNews(context.workspace, callerOf(context).conversation));
    if (news) process.stderr.write(`${printable(news)}\n`);
  });
}

async function launch(context: Context, given: string, { parent, ...flags }: LaunchFlags): Promise<void> {
  const { workspace, out } = context;
  const prompt = given === "-" ? decodeText(await buffer(process.stdin), "Standard input") : given;
  const forkOf = parent === undefined ? undefined : conversationNamed(workspace, parent);
  const session = await delegate(acpSessions(workspace), { ...flags, prompt, forkOf, caller: callerOf(context) });
  out.result(sessionJson(session), () => describeLaunch(session));
}

async function list({ workspace, out }: Context): Promise<void> {
  const sessions = await acpSessions(workspace).require("session.list")();
  out.result(sessions.map(sessionJson), () =>
    sessions.length > 0 ? sessionTable(sessions) : "There are no background sessions.",
  );
}

async function output(context: Context, id: string, { wait, full }: { wait?: boolean; full?: boolean }): Promise<void> {
  const { workspace, out } = context;
  const read = acpSessions(workspace).require("session.output");
  const { session, text } = await read(callerOf(context), id, wait ? Infinity : 0);
  const transcript = full ? mergeEntries(readTranscript(transcriptPath(workspace, session.id)).entries) : undefined;
  const body = transcript?.map((entry) => `${entry.type === "prompt" ? "\n\n" : ""}${entryText(entry, true)}`).join("");
  out.result({ ...sessionJson(session), output: text, transcript }, () =>
    `${sessionLine(session)}\n\n${(body ?? printable(text)).trim()}`.trim(),
  );
  if (wait && session.status !== "finished") process.exitCode = 1;
}

async function cancel(context: Context, id: string): Promise<void> {
  const session = await acpSessions(context.workspace).require("session.cancel")(callerOf(context), id);
  context.out.result(sessionJson(session), () => sessionLine(session));
}

/** The process that `acpSessions` detaches for each turn. It is sent nothing if the launch was refused. */
async function supervise({ workspace }: Context): Promise<void> {
  const orders = decodeText(await buffer(process.stdin), "Standard input");
  const sessions = await import("../../../work/sessions/supervise.ts");
  if (orders) await interruptibly((signal) => sessions.supervise(workspace, JSON.parse(orders), signal));
}
