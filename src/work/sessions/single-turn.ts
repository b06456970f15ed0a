import type { Answer } from "../../model/call.ts";
import type { AgentResult } from "../../platform/agents/agent.ts";
import { Launcher, type TurnRequest } from "../../platform/agents/launcher.ts";
import { Supervisor } from "../../platform/process/supervisor.ts";
import type { Settings } from "../../platform/project/settings.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { Sandbox } from "../../platform/sandbox/sandbox.ts";

/** Has an agent take one turn outside a run, under a supervisor of its own that has this id. */
export async function takeSingleTurn(
  workspace: Workspace,
  settings: Settings,
  id: string,
  answer: Answer,
  request: TurnRequest,
): Promise<AgentResult> {
  const supervisor = Supervisor.start(workspace.stateDir, id);
  const launcher = new Launcher(new Sandbox({ ...workspace, settings, supervisor }), answer);
  try {
    return await launcher.launch(request).result;
  } finally {
    await launcher.close();
    supervisor.close();
  }
}
