import { isBackgroundTool, toolsFor } from "../../app/tools/definitions.ts";
import { callerFromEnvironment } from "../../model/caller.ts";
import { findRepository } from "../../platform/git/repository.ts";
import { askCoordinator } from "../../work/fleet/relay-client.ts";
import type { ToolService } from "./server.ts";

/** The task tools for an agent on a worker, which has no tasks of its own to read. */
export function relayedTools(relay: string, cwd = "."): ToolService {
  const { checkout } = findRepository(cwd);
  return {
    tools: toolsFor(callerFromEnvironment().role).filter((name) => !isBackgroundTool(name)),
    call: (name, args) => askCoordinator(relay, { via: "tool", name, args, checkout }),
  };
}
