import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

const CACHE = join(import.meta.dirname, "../../.cache/agents");

const json = JSON.stringify;
const on = (...names) => Object.fromEntries(names.map((name) => [name, "1"]));

/**
 * For each preset: its pinned program, its tools' names, and the settings that point it at a model on `url`.
 * Nothing else is set but what keeps it off the network, so that it behaves as it does for its users.
 * `impatient` has it give up at the provider's first error, where it would otherwise try for minutes.
 */
export const PROGRAMS = {
  opencode: {
    package: "opencode-ai",
    version: "1.19.5",
    command: "opencode",
    // The package's own command is put in place by an install script.
    file: `opencode-${process.platform}-${process.arch}/bin/opencode`,
    write: (filePath, content) => ({ name: "write", arguments: { filePath, content } }),
    run: (command) => ({ name: "bash", arguments: { command, description: "Run" } }),
    files: (url) => ({
      ".config/opencode/opencode.json": json({
        model: "mock/m",
        small_model: "mock/m",
        enabled_providers: ["mock"],
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "dummy" },
            models: Object.fromEntries(
              ["m", "other"].map((id) => [
                id,
                { tool_call: true, limit: { context: 200_000, output: 8000 }, cost: { input: 3, output: 15 } },
              ]),
            ),
          },
        },
      }),
    }),
    env: () => ({
      ...on(
        ...["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((name) => `OPENCODE_DISABLE_${name}`),
      ),
      npm_config_offline: "true",
    }),
  },
  claude: {
    package: "@agentclientprotocol/claude-agent-acp",
    version: "0.101.0",
    command: "claude-agent-acp",
    own: `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`,
    write: (file_path, content) => ({ name: "Write", arguments: { file_path, content } }),
    run: (command) => ({ name: "Bash", arguments: { command } }),
    files: () => ({}),
    env: (url, impatient) => ({
      ...on("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"),
      ...on("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL"),
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      ...(impatient && { CLAUDE_CODE_MAX_RETRIES: "0" }),
    }),
  },
  codex: {
    package: "@agentclientprotocol/codex-acp",
    version: "2.13.0",
    command: "codex-acp",
    own: ".bin/codex",
    write: (path, content) => PROGRAMS.codex.run(`printf %s ${quote(content)} > ${quote(path)}`),
    run: (cmd) => ({ name: "exec_command", arguments: { cmd } }),
    files: (url, impatient) => ({
      ".codex/config.toml": `
        model = "m"
        model_provider = "mock"
        check_for_update_on_startup = false
        web_search = "disabled"
        analytics.enabled = false
        feedback.enabled = false
        features = { plugins = false, apps = false }

        [model_providers.mock]
        name = "mock"
        base_url = "${url}/v1"
        wire_api = "responses"
        env_key = "MOCK_API_KEY"
        ${impatient ? "request_max_retries = 0\nstream_max_retries = 0" : ""}
      `,
    }),
    env: () => ({ MOCK_API_KEY: "dummy" }),
  },
  gemini: {
    package: "@google/gemini-cli",
    version: "0.72.0",
    command: "gemini",
    write: (file_path, content) => ({ name: "write_file", arguments: { file_path, content } }),
    run: (command) => ({ name: "run_shell_command", arguments: { command } }),
    files: (_url, impatient) => ({
      ".gemini/settings.json": json({
        security: { auth: { selectedType: "gemini-api-key" } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, ...(impatient && { maxAttempts: 1 }) },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
      }),
    }),
    env: (url) => ({ GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: "gemini-2.5-pro" }),
  },
};

/** Installs the pinned program unless it is there already. Returns the paths of its commands, by name. */
export async function install(name) {
  const { package: source, version, command, file = `.bin/${command}`, own = file } = PROGRAMS[name];
  const dir = join(CACHE, `${name}-${version}`);
  if (!existsSync(dir)) {
    mkdirSync(CACHE, { recursive: true });
    // Renamed only when whole, since test files run side by side and an install may be interrupted.
    const draft = mkdtempSync(`${dir}.`);
    try {
      const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", draft];
      await promisify(execFile)("npm", ["install", ...flags, `${source}@${version}`]);
      if (!existsSync(dir)) renameSync(draft, dir);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return { [command]: join(dir, "node_modules", file), [name]: join(dir, "node_modules", own) };
}

function quote(text) {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
