import { callTool, type ToolContext } from "../../app/tools/call.ts";
import { callerOfThisProcess } from "../../app/tools/calling-agent.ts";
import { toolsFor } from "../../app/tools/definitions.ts";
import { callerFromEnvironment } from "../../model/caller.ts";
import type { DelegationEvent } from "../../model/capabilities/sessions.ts";
import { randomId } from "../../model/ids.ts";
import type { WorkspaceOptions } from "../../platform/project/workspace.ts";
import { openWorkspace } from "../../tracking/sync/open.ts";
import { acpSessions } from "../../work/sessions/acp-host.ts";
import type { ToolService } from "./server.ts";

/** The tools on this machine's project. It is opened at the first call, where a failure can reach the model. */
export function localTools(options: WorkspaceOptions): ToolService {
  const otherwise = randomId("mcp");
  let observer: ((event: DelegationEvent) => void) | undefined;
  let opened: Promise<ToolContext> | undefined;

  async function open(): Promise<ToolContext> {
    const workspace = await openWorkspace(options);
    const capabilities = acpSessions(workspace);
    capabilities.observe((event) => observer?.(event));
    return { workspace, capabilities };
  }

  return {
    tools: toolsFor(callerFromEnvironment().role),
    async call(name, args) {
      opened ??= open();
      const context = await opened.catch((error) => {
        opened = undefined;
        throw error;
      });
      const caller = callerOfThisProcess(context.workspace, { otherwise, generations: 1 });
      return callTool(context, { name, args, caller });
    },
    observe(given) {
      observer = given;
    },
  };
}
