import { existsSync } from "node:fs";
import { join } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { shellWords } from "../../model/text.ts";
import type { FileEdit } from "./edit.ts";
import { type JsonPart, jsonFile } from "./json-file.ts";
import { codexServerTable } from "./toml-file.ts";

/** The words that start Coppice. */
export type CommandLine = readonly [program: string, ...args: string[]];

interface Host {
  files(coppice: CommandLine, checkout: string): FileEdit[];
  /** What the user must still do. */
  next: string;
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in. It starts servers in another folder.
const CURSOR_FOLDER = "${workspaceFolder}";

export const HOSTS = {
  claude: {
    files: (coppice) => [
      jsonFile(".mcp.json", [{ at: ["mcpServers", "coppice"], fields: server(coppice) }]),
      jsonFile(
        ".claude/settings.json",
        hooks(coppice, "claude", { SessionStart: "", UserPromptSubmit: "", PostToolUse: "Read|Edit|Write|Bash" }),
      ),
    ],
    next: "Start Claude Code here, and approve the coppice server when it asks.",
  },
  opencode: {
    files: (coppice, checkout) => [
      jsonFile(
        existsSync(join(checkout, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json",
        [{ at: ["mcp", "coppice"], fields: { type: "local", command: [...coppice, "mcp"] } }],
        { $schema: "https://opencode.ai/config.json" },
      ),
      pluginLoader(coppice),
    ],
    next: "Start OpenCode here.",
  },
  codex: {
    files: (coppice) => [
      codexServerTable(".codex/config.toml", server(coppice)),
      jsonFile(
        ".codex/hooks.json",
        hooks(coppice, "codex", { SessionStart: "", UserPromptSubmit: "", PostToolUse: "" }),
      ),
    ],
    next: "Start Codex here, trust the folder, and approve the hooks under /hooks.",
  },
  gemini: {
    files: (coppice) => [
      jsonFile(".gemini/settings.json", [
        { at: ["mcpServers", "coppice"], fields: server(coppice) },
        ...hooks(coppice, "gemini", {
          SessionStart: "",
          BeforeAgent: "",
          AfterTool: "read_file|write_file|replace|run_shell_command",
        }),
      ]),
    ],
    next: "Start Gemini CLI here, and trust the folder.",
  },
  cursor: {
    files: (coppice) => [
      jsonFile(".cursor/mcp.json", [{ at: ["mcpServers", "coppice"], fields: server(coppice, "-C", CURSOR_FOLDER) }]),
      jsonFile(
        ".cursor/hooks.json",
        ["sessionStart", "postToolUse"].map((event) => hookIn(event, hookCommand(coppice, "cursor"))),
        { version: 1 },
      ),
    ],
    next: "Open this folder in Cursor, and turn on the coppice server in its MCP settings.",
  },
} satisfies Record<string, Host>;

export type HostName = keyof typeof HOSTS;

function server([command, ...args]: CommandLine, ...flags: string[]): Record<string, unknown> {
  return { command, args: [...args, "mcp", ...flags] };
}

/** In Claude Code's layout, which Codex and Gemini CLI share. Each event has the tools that it is for, or "" for all. */
function hooks(coppice: CommandLine, host: string, events: Record<string, string>): JsonPart[] {
  return Object.entries(events).map(([event, matcher]) =>
    hookIn(event, hookCommand(coppice, host), (handler) => ({
      ...(matcher && { matcher }),
      hooks: [{ type: "command", ...handler }],
    })),
  );
}

/** With `exec` the hook's parent is the agent, as the server's is, which is how a tool call finds its conversation. */
function hookCommand(coppice: CommandLine, host: string): string {
  return `exec ${shellWords(...coppice, "hook", host)}`;
}

/** `itemFor` puts the handler into the form that the host's list has. */
function hookIn(event: string, command: string, itemFor: (handler: object) => object = (handler) => handler): JsonPart {
  const isOurs = (handler: unknown) => /(coppice|cli\.cjs'?) hook \w+$/.test(Object(handler).command);
  return { at: ["hooks", event], fields: { command }, hook: { item: itemFor({ command }), isOurs } };
}

/** It asks the command where the plugin is, so that it works for everyone who shares the repository. */
function pluginLoader([program, ...args]: CommandLine): FileEdit {
  const path = ".opencode/plugins/coppice.js";
  const heading = '// Written by "coppice setup opencode".';
  const loader = `${heading} It loads the plugin of the Coppice that is installed, if one is.
import { spawnSync } from "node:child_process";

const { status, stdout } = spawnSync(${JSON.stringify(program)}, ${JSON.stringify([...args, "opencode", "path"])}, { encoding: "utf8" });

export default status === 0 ? (await import(stdout.trim())).default : async () => ({});
`;
  return {
    path,
    add(text) {
      if (text.replaceAll("\r\n", "\n") === loader) return text;
      if (text.trim() === "" || text.startsWith(heading)) return loader;
      // The user loads the plugin from their project's own copy of Coppice.
      if (/["']coppice\/opencode["']/.test(text)) return text;
      throw new CoppiceError("refused", `${path} was not written by Coppice. Rename it and try again.`);
    },
    remove: (text) => (text.startsWith(heading) ? "" : text),
  };
}
