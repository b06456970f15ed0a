import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWords } from "../../model/text.ts";
import type { McpServer } from "./agent.ts";

/** The built command. Every chunk of the bundle sits beside it. */
export const COPPICE_COMMAND = [process.execPath, join(import.meta.dirname, "cli.cjs")] as const;

/** Coppice's tools, for an agent with this environment. Some agents hand a server only the variables that it lists. */
export function toolServer(cwd: string, environment: Record<string, string>): McpServer {
  const [command, script] = COPPICE_COMMAND;
  const env = Object.fromEntries(Object.entries(environment).filter(([name]) => name.startsWith("COPPICE_")));
  return { name: "coppice", command, args: [script, "mcp", "-C", cwd], env };
}

/** With this folder first on an agent's PATH, `coppice` is this very program. */
export function writeCommandInto(folder: string): void {
  writeFileSync(join(folder, "coppice"), `#!/bin/sh\nexec ${shellWords(...COPPICE_COMMAND)} "$@"\n`, { mode: 0o755 });
}
