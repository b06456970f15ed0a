import { messageOf } from "../../model/errors.ts";
import { programOf, requireProgram } from "../process/installed.ts";
import { runShell, type ShellResult } from "../process/shell.ts";
import type { Agent, AgentRequest, AgentResult } from "./agent.ts";
import { lastLines, outageInOutput } from "./outage.ts";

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
    run: (request) =>
      runCommand(command, request).catch((error) => ({ outcome: "failed", detail: messageOf(error), usage: {} })),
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
  const outcome = outcomeOf(result);
  const detail = outcome === "finished" ? result.output : `The command ${result.reason}.\n${result.output}`;
  return { outcome, detail: detail.trim(), usage: {} };
}

function outcomeOf({ ending, status, output }: ShellResult): AgentResult["outcome"] {
  if (ending !== "exited") return ending;
  if (status === 0) return "finished";
  if (status === EX_TEMPFAIL) return "rate_limited";
  if (status === NOT_FOUND && lastLines(output).some((line) => /not found|no such file/i.test(line))) {
    return "unavailable";
  }
  return outageInOutput(output) ?? "failed";
}
