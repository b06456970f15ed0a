import { askCoordinator } from "../fleet/relay-client.ts";
import { findRepository } from "../git/repository.ts";
import { callerFromEnvironment } from "../model/caller.ts";
import { isBackgroundTool, toolsFor } from "../tools/definitions.ts";
import type { ToolService } from "./server.ts";

/** The task tools for an agent on a worker, which has no tasks of its own to read. */
export function relayedTools(relay: string, cwd = "."): ToolService {
  const { checkout } = findRepository(cwd);
  return {
    tools: toolsFor(callerFromEnvironment().role).filter((name) => !isBackgroundTool(name)),
    call: (name, args) => askCoordinator(relay, { via: "tool", name, args, checkout }),
  };
}
