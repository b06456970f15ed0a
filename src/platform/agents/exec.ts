import { programOf, requireProgram } from "../process/installed.ts";
import { runShell, type ShellResult } from "../process/shell.ts";
import { type Agent, type AgentRequest, type AgentResult, resultOfError } from "./agent.ts";
import { errorInOutput, failureFrom, failureIn, lastLines, plainCauseIn } from "./outage.ts";

const EX_TEMPFAIL = 75;
const NOT_FOUND = 127;

/** Any shell command as an agent. It reads its prompt from standard input. */
export function execAgent(command: string, name = "exec"): Agent {
  return {
    name,
    isCommand: true,
    checkInstalled() {
      const program = programOf(command);
      // A run puts `coppice` itself on the agent's PATH.
      if (program && program !== "coppice") requireProgram(program, "Install it, or correct the command.");
    },
    run: (request) => runCommand(command, request).catch(resultOfError),
  };
}

async function runCommand(command: string, request: AgentRequest): Promise<AgentResult> {
  const { prompt, model, resume, onEvent } = request;
  if (resume !== undefined) {
    return { outcome: "failed", detail: "A shell command has no conversation to resume.", usage: {} };
  }
  onEvent?.({ type: "prompt", text: prompt });
  const result = await runShell({
    ...request,
    command,
    isAgent: true,
    env: model === undefined ? request.env : { ...request.env, COPPICE_MODEL: model },
    input: prompt,
    onOutput: (text) => onEvent?.({ type: "output", text }),
  });
  const ending = endingOf(result);
  const detail = ending.outcome === "finished" ? result.output : `The command ${result.reason}.\n${result.output}`;
  return { ...ending, detail: detail.trim(), usage: {} };
}

function endingOf({ ending, status, output }: ShellResult): Omit<AgentResult, "detail" | "usage"> {
  if (ending !== "exited") return { outcome: ending };
  if (status === 0) return { outcome: "finished" };
  const last = lastLines(output).join("\n");
  if (status === EX_TEMPFAIL) return failureFrom("limited", last);
  if (status === NOT_FOUND && /not found|no such file/i.test(last)) return failureIn({ kind: "unusable" });
  const error = errorInOutput(output);
  return failureFrom(plainCauseIn(error), error);
}
