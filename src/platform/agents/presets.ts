import type { AcpProgram } from "./acp/program.ts";

export interface Preset extends AcpProgram {
  /** The npm package that holds the program. */
  package: string;
}

const ASK = { mode: "default" };

export const PRESETS = new Map<string, Preset>(
  Object.entries({
    opencode: {
      package: "opencode-ai",
      command: ["opencode", "acp"],
      asking: {
        worktree: { defaultEnv: { OPENCODE_PERMISSION: '{"edit":"ask"}' } },
        "read-only": { defaultEnv: { OPENCODE_PERMISSION: '{"edit":"ask","bash":"ask"}' } },
      },
    },
    claude: {
      // Unpinned, npm gives Node 20 a far older release.
      package: "@agentclientprotocol/claude-agent-acp@latest",
      command: ["claude-agent-acp"],
      asking: { worktree: ASK, "read-only": ASK, all: ASK },
      expandsMentions: true,
    },
    codex: {
      package: "@agentclientprotocol/codex-acp",
      command: ["codex-acp"],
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
      asking: { worktree: ASK, "read-only": ASK },
    },
  }),
);
