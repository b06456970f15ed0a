import { spawnSync } from "node:child_process";
import { chmodSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { mcpClient } from "./support/mcp.ts";
import { CLI, gitRepo, project, Repo, scratch } from "./support/repo.ts";
import { writeTasks } from "./support/run.ts";

const FILES = { "src/log in.ts": "export function login() {\n  return check(user);\n}\n", "src/cart.ts": "// Empty\n" };

const changed = (repo) => repo.git("status", "--porcelain", "-uall", "--", ".", ":!.coppice");

function hook(repo, host, input, env = {}) {
  const { status, stdout } = spawnSync(process.execPath, [CLI, "hook", host], {
    cwd: repo.dir,
    env: { ...repo.env, ...env },
    input: typeof input === "string" ? input : JSON.stringify({ session_id: "one", cwd: repo.dir, ...input }),
    encoding: "utf8",
  });
  expect(status).toBe(0);
  return stdout && JSON.parse(stdout);
}

const used = (tool_input, more = {}) => ({ hook_event_name: "PostToolUse", tool_input, ...more });

test("prime gives a primer, then the file's unfinished tasks with drift marked, ten at most", () => {
  const repo = project(FILES);
  const id = repo.add("Refactor error handling", "--at", "src/log in.ts#login");
  repo.json("done", repo.add("Finished", "--at", "src/log in.ts"));
  expect(repo.run("prime").stdout).toMatch(/claim_task[\s\S]*applies\.\n$/);
  expect(repo.json("prime", "--file", "src/cart.ts").activeTasks).toBe("");
  expect(repo.run("prime", "--file", "cart.ts").stderr).toContain("There is no file cart.ts");

  repo.write("src/log in.ts", FILES["src/log in.ts"].replace("check(user)", "check(user) && open"));
  expect(repo.run("-C", "src", "prime", "--file", "log in.ts").stdout).toContain(
    `Current file: src/log in.ts\nACTIVE TASKS (Current File):\n- [ ] Refactor error handling (ID: ${id}) [drifted]\n`,
  );
  const { anchors } = repo.json("show", id);
  writeTasks(repo, Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`job-${n}`, { anchors }])));
  expect(repo.json("prime", "--file", "src").activeTasks).toMatch(/:(\n- .*){10}\nand 3 more/);
});

test("a hook shows a file's tasks once, however it was opened, and the tools then default to that file", async () => {
  const repo = project(FILES);
  const id = repo.add("Refuse locked users", "--at", "src/log in.ts");
  const told = (input) => hook(repo, "claude", input).hookSpecificOutput?.additionalContext;
  const read = used({ file_path: repo.path("src/log in.ts") });

  expect(told(read)).toContain(`(ID: ${id})`);
  expect(told(read)).toBeUndefined();
  expect(told({ ...read, agent_id: "sub" })).toContain(id);
  expect(told({ hook_event_name: "SessionStart" })).toContain("claim_task");
  expect(told(used({ command: "sed -n '1,9p' 'src/log in.ts' | head" }))).toContain(id);
  expect(hook(repo, "claude", { ...read, session_id: "two", cursor_version: "3" }).additional_context).toContain(id);

  expect(told(used({ file_path: "src/cart.ts" }))).toBeUndefined();
  expect(await (await mcpClient(repo)).ask("add_task", { title: "Fill it" })).toContain("anchored to src/cart.ts");
});

test("a hook that can do nothing says nothing, and succeeds", () => {
  const repo = project(FILES);
  repo.add("Refuse locked users", "--at", "src/cart.ts");
  const inputs = [
    "",
    "{",
    "null",
    used(null),
    used({ file_path: "../outside" }),
    used({ file_path: 7, command: "\0" }),
  ];
  for (const input of inputs) expect(hook(repo, "claude", input)).toBe("");
  expect(hook(gitRepo(), "claude", { hook_event_name: "SessionStart" })).toBe("");
});

describe.each(["claude", "opencode", "codex", "gemini", "cursor"])("setup %s", (host) => {
  const OWN = {
    ".mcp.json": '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"mine": {\r\n\t\t\t"command": "x"\r\n\t\t}\r\n\t}\r\n}\r\n',
    ".claude/settings.json": `${JSON.stringify({ hooks: { PostToolUse: [{ hooks: [{ command: "lint" }] }] } }, null, 4)}\n`,
    "opencode.jsonc": '{\n  // Mine\n  "model": "a/b",\n}\n',
    ".codex/config.toml": '# Mine\r\nmodel = "m"\r\n\r\n[mcp_servers.mine]\r\ncommand = "x" # Why\r\n',
    ".gemini/settings.json": '{\n  "theme": "dark"\n}',
    ".cursor/hooks.json": `${JSON.stringify({ version: 1, hooks: { stop: [{ command: "bell" }] } }, null, 2)}\n`,
  };

  test.each([
    ["nothing", undefined],
    ["the user's own", OWN],
  ])("previews, adds to %s, can be repeated, and is undone to the byte", (_, files) => {
    const repo = project(files);
    const preview = repo.json("setup", host, "--dry-run").files;
    expect(changed(repo)).toBe("");
    expect(repo.json("setup", host).files).toEqual(preview);
    expect(preview.map(({ path }) => repo.read(path)).join()).toMatch(/coppice[\s\S]*"mcp"/);
    expect(repo.json("setup", host).files).toEqual([]);
    repo.json("setup", host, "--remove");
    expect(repo.git("diff")).toBe("");
    expect(repo.git("clean", "-nd", "-e", ".coppice")).toBe("");
  });
});

test("setup keeps the user's additions, link and mode, and names the command plainly once it is on PATH", () => {
  const repo = project({ ".codex/config.toml": '[mcp_servers.coppice.env]\nKEY = "1"\n\n# Next\n[tui]\n' });
  const kept = new Repo(scratch());
  kept.write("mcp.json", '{ "mcpServers": { "coppice": { "env": { "KEY": "1" } } } }');
  chmodSync(kept.path("mcp.json"), 0o600);
  symlinkSync(kept.path("mcp.json"), repo.path(".mcp.json"));
  repo.env.PATH = "/usr/bin:/bin";
  expect(repo.run("setup", "claude").stderr).toContain("not on PATH");

  symlinkSync(CLI, kept.path("coppice"));
  repo.env.PATH += `:${kept.dir}`;
  for (const host of ["claude", "codex"]) expect(repo.run("setup", host).stderr).toBe("");
  expect(JSON.parse(kept.read("mcp.json")).mcpServers.coppice).toEqual({
    command: "coppice",
    args: ["mcp"],
    env: { KEY: "1" },
  });
  expect([lstatSync(repo.path(".mcp.json")).isSymbolicLink(), statSync(kept.path("mcp.json")).mode & 0o777]).toEqual([
    true,
    0o600,
  ]);
  expect(JSON.parse(repo.read(".claude/settings.json")).hooks.SessionStart).toEqual([
    { hooks: [{ type: "command", command: "exec coppice hook claude" }] },
  ]);
  expect(repo.read(".codex/config.toml")).toMatch(/# Next\n\[tui\][\s\S]*command = "coppice"[\s\S]*KEY = "1"/);
});

test("a hook that the user has tuned, or put beside their own, is neither doubled nor left behind", () => {
  const repo = project();
  repo.json("setup", "claude");
  const path = ".claude/settings.json";
  const { hooks } = JSON.parse(repo.read(path));
  hooks.SessionStart[0].hooks[0].timeout = 5;
  hooks.PostToolUse[0].hooks.unshift({ command: "lint" });
  repo.write(path, JSON.stringify({ hooks }));

  expect(repo.json("setup", "claude").files).toEqual([]);
  repo.json("setup", "claude", "--remove");
  expect(JSON.parse(repo.read(path))).toEqual({
    hooks: { PostToolUse: [{ matcher: "Read|Edit|Write|Bash", hooks: [{ command: "lint" }] }] },
  });
});

test("--remove empties a linked file, and keeps the link", () => {
  const repo = project({ "shared.json": "" });
  symlinkSync("shared.json", repo.path(".mcp.json"));
  expect(repo.json("setup", "claude").files[0].change).toBe("updated");
  expect(repo.json("setup", "claude", "--remove").files[0].change).toBe("updated");
  expect([repo.read("shared.json"), repo.read(".mcp.json")].map((text) => JSON.parse(text))).toEqual([{}, {}]);
});

test("a file that loads the plugin from the project's own Coppice is left to the user", () => {
  const repo = project({ ".opencode/plugins/coppice.js": 'export { default } from "coppice/opencode";\n' });
  expect(repo.json("setup", "opencode").files).toMatchObject([{ path: "opencode.json" }]);
  repo.json("setup", "opencode", "--remove");
  expect(changed(repo)).toBe("");
});

test.each([
  ["claude", ".mcp.json/file", "", "Cannot read .mcp.json (EISDIR"],
  ["codex", ".codex", "", "a file is where its folder should be"],
  ["claude", ".claude/settings.json", '{\n  "hooks": {\n', "not JSON at line 3"],
  ["claude", ".claude/settings.json", '{ "hooks": [] }', "an object at hooks"],
  ["cursor", ".cursor/hooks.json", '{ "hooks": { "postToolUse": {} } }', "a list at hooks.postToolUse"],
  ["codex", ".codex/config.toml", "model = ", "not TOML at line 1"],
  ["codex", ".codex/config.toml", 'mcp_servers = { mine = { command = "x" } }', "as a table"],
  ["opencode", ".opencode/plugins/coppice.js", "// Mine", "not written by Coppice"],
])("setup %s changes nothing when %s holds %j", (host, path, text, message) => {
  const repo = project({ [path]: text });
  expect(repo.error("setup", host).message).toContain(message);
  expect(changed(repo)).toBe("");
});
