import type { AgentResult } from "../../platform/agents/agent.ts";
import type { TurnRequest } from "../../platform/agents/launcher.ts";
import { Launcher } from "../../platform/agents/launcher.ts";
import { Supervisor } from "../../platform/process/supervisor.ts";
import type { Workspace } from "../../platform/project/workspace.ts";

/** Has an agent take one turn outside a run, under a supervisor of its own that has this id. */
export async function takeSingleTurn({ stateDir }: Workspace, id: string, request: TurnRequest): Promise<AgentResult> {
  const supervisor = Supervisor.start(stateDir, id);
  try {
    return await new Launcher(supervisor).launch(request).result;
  } finally {
    supervisor.close();
  }
}
