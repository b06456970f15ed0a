import { execa } from "execa";
import type { ToolAnswer } from "../../../app/tools/answer.ts";
import { callTool } from "../../../app/tools/call.ts";
import { type Caller, callerVariables } from "../../../model/caller.ts";
import { COPPICE_COMMAND } from "../../../platform/agents/tool-server.ts";
import { agentEnvironment } from "../../../platform/process/environment.ts";
import { readAttempt } from "../../../platform/store/attempts.ts";
import type { Run } from "../../attempts/run.ts";
import type { Call, CommandAnswer } from "../protocol.ts";

/** Those that read or change tasks, and can start no program. */
const COMMANDS = [
  ...["list", "ready", "search", "show", "status", "why", "tree", "graph", "context", "prime"],
  ...[
    "add",
    "note",
    "dep",
    "edit",
    "anchor",
    "claim",
    "release",
    "submit",
    "done",
    "block",
    "fail",
    "accept",
    "reject",
  ],
];
/** These would reach this machine's files, its editor or its other trackers. */
const LOCAL_FLAG = /^(-[a-zA-Z]*C|--(body-file|from|queue|remote)(=|$))/;

const LONGEST_MS = 30_000;
const MOST_BYTES = 4 * 1024 * 1024;

/** Does what an agent on a worker asks of the tracker, as if it were in this checkout. */
export async function answerCall(run: Run, id: string, call: Call): Promise<CommandAnswer | ToolAnswer> {
  const attempt = readAttempt(run.workspace.db, id);
  if (!attempt) throw new Error(`A worker called for ${id}, and there is no such attempt.`);
  const { task, role, turn } = attempt;
  const caller: Caller = { conversation: id, attempt: id, task, role, actor: `agent:${turn?.agent}` };
  if (call.via === "command") return runCommand(run, call.args, caller);
  return callTool(run, { name: call.name, args: call.args, caller: { ...caller, checkout: call.checkout } });
}

async function runCommand({ workspace }: Run, args: string[], caller: Caller): Promise<CommandAnswer> {
  const command = args.find((arg) => arg !== "--json") ?? "";
  const flag = args.find((arg) => LOCAL_FLAG.test(arg));
  if (!COMMANDS.includes(command) || flag !== undefined) {
    const message = `On a worker, "${flag ?? command}" is not available. These commands are, with text in place of files: ${COMMANDS.join(", ")}.`;
    const said = args.includes("--json")
      ? JSON.stringify({ error: { code: "refused", message } })
      : `error: ${message}`;
    return { status: 1, stdout: "", stderr: `${said}\n` };
  }
  const [node, program] = COPPICE_COMMAND;
  const result = await execa(node, [program, ...args], {
    cwd: workspace.root,
    env: agentEnvironment(callerVariables(caller)),
    extendEnv: false,
    stdin: "ignore",
    timeout: LONGEST_MS,
    maxBuffer: MOST_BYTES,
    stripFinalNewline: false,
    reject: false,
  });
  const stderr =
    result.timedOut || result.isMaxBuffer ? "error: That took too long or printed too much.\n" : result.stderr;
  return { status: result.failed ? result.exitCode || 1 : 0, stdout: result.stdout, stderr };
}
