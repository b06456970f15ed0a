import type { AcpProgram } from "./acp/program.ts";

export interface Preset extends AcpProgram {
  /** The npm package that holds the program. */
  package: string;
}

const ASK = { mode: "default" };
/** How long a program is told to wait for our tools. Untold, on a busy machine it begins without them. */
const TOOLS_START_MS = 30_000;

export const PRESETS = new Map<string, Preset>(
  Object.entries({
    opencode: {
      package: "opencode-ai",
      command: ["opencode", "acp"],
      secondPrompt: "joins",
      arrange: async (...turn) => (await import("./programs/opencode.ts")).arrange(...turn),
    },
    claude: {
      // Unpinned, npm gives Node 20 a far older release.
      package: "@agentclientprotocol/claude-agent-acp@latest",
      command: ["claude-agent-acp"],
      env: {
        // With these it would end its turn to wait for something, and here nothing outlives a turn.
        CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
        CLAUDE_CODE_DISABLE_CRON: "1",
        CLAUDE_CODE_DISABLE_WORKFLOWS: "1",
        // After each turn it would pay its model to guess what a person will type next.
        CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
        MCP_CONNECTION_NONBLOCKING: "0",
        MCP_CONNECT_TIMEOUT_MS: `${TOOLS_START_MS}`,
      },
      sessionMeta: { claudeCode: { options: { disallowedTools: ["Monitor", "ScheduleWakeup"] } } },
      asking: { worktree: ASK, "read-only": ASK, all: ASK },
      expandsMentions: true,
    },
    codex: {
      package: "@agentclientprotocol/codex-acp",
      command: ["codex-acp"],
      sessionMeta: { mcpStartupAwaitTimeoutMs: TOOLS_START_MS },
      asking: {
        worktree: { mode: "workspace-write" },
        "read-only": { mode: "read-only" },
        all: { mode: "agent-full-access" },
      },
      confinedMode: "agent-full-access",
    },
    gemini: {
      package: "@google/gemini-cli",
      command: ["gemini", "--acp"],
      secondPrompt: "replaces",
      asking: { worktree: ASK, "read-only": ASK },
      arrange: async (...turn) => (await import("./programs/gemini.ts")).arrange(...turn),
    },
  }),
);
