import type { Answer } from "../../model/call.ts";
import type { AgentResult } from "../../platform/agents/agent.ts";
import { Launcher, type TurnRequest } from "../../platform/agents/launcher.ts";
import { Supervisor } from "../../platform/process/supervisor.ts";
import type { Workspace } from "../../platform/project/workspace.ts";

/** Has an agent take one turn outside a run, under a supervisor of its own that has this id. */
export async function takeSingleTurn(
  { stateDir }: Workspace,
  id: string,
  answer: Answer,
  request: TurnRequest,
): Promise<AgentResult> {
  const supervisor = Supervisor.start(stateDir, id);
  const launcher = new Launcher(supervisor, answer);
  try {
    return await launcher.launch(request).result;
  } finally {
    await launcher.close();
    supervisor.close();
  }
}
