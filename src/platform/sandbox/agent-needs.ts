import { basename } from "node:path";

/** What an agent's program needs in the sandbox. Paths are the usual ones in a home folder. */
export interface AgentNeeds {
  /** The names under which it is started. */
  programs: RegExp;
  /** It gets copies of these, so nothing that it changes in them outlasts its turn. */
  settings: string[];
  /** Files that it renews as it goes. */
  logins: string[];
  /** Where it keeps a conversation. Folders end in `/`. */
  memory: string[];
  variables: RegExp;
  hosts: string[];
  /** What it needs besides when it is set up to use a cloud's own service. */
  clouds: Cloud[];
}

export interface Cloud {
  /** Matches the agent's settings, or its variables written as `NAME=value`. */
  sign: RegExp;
  settings: string[];
  variables: RegExp;
  hosts: string[];
}

const AWS = { settings: [".aws"], variables: /^AWS_/, hosts: ["*.amazonaws.com"] };
const GOOGLE_CLOUD = { settings: [".config/gcloud"], variables: /^(GOOGLE|CLOUDSDK)_/, hosts: ["*.googleapis.com"] };

const within = (folder: string, names: string): string[] => names.split(" ").map((name) => `${folder}/${name}`);

const NEEDS: Record<string, AgentNeeds> = {
  claude: {
    programs: /^claude(-code|-agent-acp|-code-acp)?$/,
    settings: [
      ...within(".claude", "settings.json CLAUDE.md rules agents commands skills hooks plugins output-styles"),
      ...[".claude.json", "Library/Keychains"],
    ],
    logins: [".claude/.credentials.json"],
    memory: [".claude/projects/"],
    variables: /^(ANTHROPIC|CLAUDE)_/,
    hosts: ["api.anthropic.com", "console.anthropic.com", "platform.claude.com", "claude.ai"],
    clouds: [
      { ...AWS, sign: /CLAUDE_CODE_USE_BEDROCK\W+(1|true)/ },
      { ...GOOGLE_CLOUD, sign: /CLAUDE_CODE_USE_VERTEX\W+(1|true)/ },
    ],
  },
  codex: {
    programs: /^codex(-acp)?$/,
    settings: [
      ...within(".codex", "config.toml .env AGENTS.md AGENTS.override.md rules prompts skills hooks.json"),
      ".agents",
    ],
    logins: [".codex/auth.json"],
    memory: [".codex/sessions/"],
    variables: /^(OPENAI|CODEX)_/,
    hosts: ["api.openai.com", "auth.openai.com", "chatgpt.com"],
    clouds: [],
  },
  gemini: {
    programs: /^gemini(-cli)?$/,
    settings: [
      ...within(".gemini", "settings.json .env GEMINI.md trustedFolders.json google_accounts.json installation_id"),
      ...within(".gemini", "policies extensions commands skills agents hooks"),
    ],
    logins: [".gemini/oauth_creds.json"],
    memory: [".gemini/tmp/"],
    variables: /^(GEMINI_|GOOGLE_(API_KEY|GEMINI_))/,
    hosts: ["generativelanguage", "cloudcode-pa", "oauth2", "www"].map((name) => `${name}.googleapis.com`),
    clouds: [{ ...GOOGLE_CLOUD, sign: /GOOGLE_GENAI_USE_VERTEXAI\W+(1|true)|"vertex-ai"/ }],
  },
  opencode: {
    programs: /^opencode(-ai)?$/,
    settings: [
      ...within(".config/opencode", "opencode.json opencode.jsonc config.json AGENTS.md package.json node_modules"),
      ...within(".config/opencode", "agent agents command commands plugin plugins tool tools skill skills"),
      ...[".local/state/opencode/model.json", ".claude/CLAUDE.md", ".claude/skills", ".agents"],
    ],
    logins: [".local/share/opencode/auth.json"],
    memory: within(".local/share/opencode", "opencode.db storage/ tool-output/"),
    variables:
      /^OPENCODE_|^(ANTHROPIC|OPENAI|GEMINI|GOOGLE_GENERATIVE_AI|OPENROUTER|GROQ|MISTRAL|DEEPSEEK|XAI|TOGETHER|FIREWORKS|CEREBRAS|MOONSHOT|ZHIPU|AZURE)_API_KEY$/,
    hosts: [
      ...["opencode.ai", "*.opencode.ai", "models.dev", "api.anthropic.com", "api.openai.com", "auth.openai.com"],
      ...["chatgpt.com", "generativelanguage.googleapis.com", "openrouter.ai", "api.githubcopilot.com"],
    ],
    clouds: [
      { ...AWS, sign: /amazon-bedrock/ },
      { ...GOOGLE_CLOUD, sign: /google-vertex/ },
    ],
  },
};

/** Known by its name, or else by the program that its command starts, as in `npx @openai/codex exec`. */
export function agentNeedsOf(name: string, command: string[]): AgentNeeds | undefined {
  if (Object.hasOwn(NEEDS, name)) return NEEDS[name];
  const line = command[0] === "/bin/sh" ? (command[2] ?? "") : command.join(" ");
  const programs = line.split(/[;&|\n]/).map((part) => {
    const word = part.split(/[\s"']+/).find((word) => !/^(-.*|\w+=.*|exec|env|npx|bunx|pnpm|dlx|node|)$/.test(word));
    return basename(word ?? "").replace(/@.*/, "");
  });
  return Object.values(NEEDS).find((needs) => programs.some((program) => needs.programs.test(program)));
}
