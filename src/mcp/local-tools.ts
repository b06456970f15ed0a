import { callerFromEnvironment } from "../model/caller.ts";
import { randomId } from "../model/ids.ts";
import { openWorkspace, type WorkspaceOptions } from "../tasks/workspace.ts";
import { callTool, type ToolContext } from "../tools/call.ts";
import { toolsFor } from "../tools/definitions.ts";
import type { ToolService } from "./server.ts";

/** The tools on this machine's project. It is opened at the first call, where a failure can reach the model. */
export function localTools(options: WorkspaceOptions): ToolService {
  const bound = callerFromEnvironment();
  const conversation = bound.conversation ?? randomId("mcp");
  let opened: Promise<ToolContext> | undefined;
  const open = async (): Promise<ToolContext> => ({ workspace: await openWorkspace(options) });

  return {
    tools: toolsFor(bound.role),
    async call(name, args) {
      opened ??= open();
      const context = await opened.catch((error) => {
        opened = undefined;
        throw error;
      });
      const { actor, repository } = context.workspace;
      const caller = { ...bound, conversation, actor: actor(), checkout: repository.checkout };
      return callTool(context, { name, args, caller });
    },
  };
}
