import { countTokens } from "@anthropic-ai/tokenizer";
import { expect, test } from "vitest";
import { describeTool, toolsFor } from "../src/app/tools/definitions.ts";
import { mcpClient, taskIn } from "./support/mcp.ts";
import { gitRepo, project } from "./support/repo.ts";
import { landedIds, outcomes, runJson, runProject, writeTasks } from "./support/run.ts";
import { scriptedAgent } from "./support/scripted-agent.ts";

const FILES = {
  "src/login.ts":
    "export function login(user) {\n  return check(user);\n}\n\nexport function logout() {\n  clear();\n}\n",
  "src/cart.ts": "export const total = (items) => items.length;\n",
};

test("every tool that any agent is offered, together, takes under 1,500 tokens", async () => {
  const repo = project();
  const lists = [
    await (await mcpClient(repo)).client.listTools(),
    { tools: toolsFor({ role: "review" }).map(describeTool) },
  ];
  const tools = new Map(lists.flatMap(({ tools }) => tools.map((tool) => [tool.name, tool])));
  expect([...tools.keys()].sort().join(" ")).toBe(
    "add_task ask_person background_cancel background_list background_output background_task claim_task complete_task get_task list_tasks review_task update_task",
  );
  expect(lists[0].tools.map(({ name }) => name)).not.toContain("review_task");
  expect(countTokens(JSON.stringify([...tools.values()]))).toBeLessThan(1500);
  expect(tools.get("background_task").description).toMatch(/fork gives .* resume continues .* Never both/);
});

test("an agent claims, reads, adds to and completes work, anchored to its task's code", async () => {
  const repo = project(FILES);
  const first = repo.add("Refuse locked users", "--at", "src/login.ts#login", "-d", "Ask the directory.");
  const second = repo.add("Count quantities", "--at", "src/cart.ts", "--after", first);
  const { ask } = await mcpClient(repo, { COPPICE_ACTOR: "ada" });

  expect(await ask("list_tasks")).toMatch(/^2 tasks:/);
  expect(await ask("claim_task")).toMatch(
    /Refuse locked users[\s\S]*held by ada[\s\S]*Ask the directory[\s\S]*check\(user\)/,
  );
  const added = taskIn(await ask("add_task", { title: "Log refusals $& $1", description: null, parent_id: "" }));
  expect(repo.json("show", added)).toMatchObject({ title: "Log refusals $& $1", anchors: [{ symbol: "login" }] });
  expect(await ask("add_task", { title: "Elsewhere", at: [repo.path("src/cart.ts")] })).toContain(
    "anchored to src/cart.ts",
  );
  expect(await ask("add_task", { title: "Nowhere", at: [] })).not.toContain("anchored");

  repo.write("src/login.ts", FILES["src/login.ts"].replace("check(user)", "check(user) && !user.locked"));
  expect((await ask("list_tasks")).split("\n")).toEqual([
    '2 tasks in src/login.ts (file_path "." lists all):',
    `- [ ] Refuse locked users (ID: ${first}) [in_progress, drifted]`,
    `- [ ] Log refusals $& $1 (ID: ${added}) [drifted]`,
  ]);
  expect(await ask("list_tasks", { file_path: ".", status: "ready" })).toMatch(/^3 tasks:/);
  expect(await ask("list_tasks", { query: "quantities" })).toContain(second);

  await ask("update_task", { note: "The directory is slow" });
  expect(await ask("get_task")).toMatch(/Note from ada: The directory is slow[\s\S]*drifted[\s\S]*user\.locked/);
  expect(await ask("complete_task", { resolution: "Checked the flag" })).toContain(
    `Now ready:\n- [ ] Count quantities`,
  );
  expect(repo.json("show", first)).toMatchObject({ status: "done", resolution: "Checked the flag" });
  expect(await ask("list_tasks", { status: "done" })).toContain(`- [x] Refuse locked users`);
});

test("an update changes all that it names, or nothing", async () => {
  const repo = project(FILES);
  const [id, other] = [repo.add("Old"), repo.add("Other")];
  const { ask, refusal } = await mcpClient(repo);

  await ask("update_task", { task_id: id, title: "New", priority: 0, depends_on: [other], at: ["src/login.ts:6"] });
  expect(repo.json("show", id)).toMatchObject({
    title: "New",
    priority: 0,
    dependsOn: [other],
    anchors: [{ symbol: "logout" }],
  });
  expect(await refusal("update_task", { task_id: other, title: "Lost", depends_on: [id] })).toContain(id);
  expect(repo.json("show", other).title).toBe("Other");

  await ask("update_task", { task_id: other, status: "blocked", note: "No key" });
  expect(repo.json("show", other)).toMatchObject({ status: "blocked", resolution: "No key" });
  await ask("update_task", { task_id: other, status: "open" });
  await ask("update_task", { task_id: other, status: "open", priority: 1, note: "Key found" });
  expect(repo.json("show", other)).toMatchObject({ status: "open", priority: 1, notes: [{ text: "Key found" }] });
  await ask("claim_task", { task_id: other });
  await ask("update_task", { status: "open" });
  expect(repo.json("show", other)).toMatchObject({ status: "open", assignee: null });
});

test("long answers come in pages that lose nothing", async () => {
  const repo = project();
  writeTasks(repo, Object.fromEntries(Array.from({ length: 45 }, (_, n) => [`job-${n}`, {}])));
  const long = repo.add("Long", "-d", "🌳".repeat(9000));
  const { ask, refusal } = await mcpClient(repo);

  const lists = await Promise.all([1, 2, 3].map((page) => ask("list_tasks", { page })));
  expect(lists[0]).toMatch(/^46 tasks:[\s\S]*Page 1 of 3\. For more, call again with page: 2/);
  expect(new Set(lists.join("").match(/ID: [\w-]+/g)).size).toBe(46);
  expect(await refusal("list_tasks", { page: 4 })).toContain("from 1 to 3");
  const pages = await Promise.all([1, 2, 3].map((page) => ask("get_task", { task_id: long, page })));
  expect(pages.every((page) => page.length < 8100 && page.isWellFormed())).toBe(true);
  expect(pages.join("").match(/🌳/g)).toHaveLength(9000);
});

test("a mistake is answered with what to do, and the server goes on", async () => {
  const repo = gitRepo(FILES);
  const { ask, refusal } = await mcpClient(repo);
  expect(await refusal("list_tasks")).toContain('Run "coppice init"');
  repo.json("init");

  expect(await refusal("add_task", { name: "x" })).toMatch(/title: .*"name".*add_task takes title, description/);
  expect(await refusal("add_task", { title: "x", priority: 9 })).toMatch(/0.*4/);
  expect(await refusal("add_task", { title: "x", at: ["src/login.ts#signIn"] })).toContain("It has:");
  expect(await refusal("add_task", { title: "x", at: ["../outside.ts"] })).toContain("outside the repository");
  expect(await ask("list_tasks", { file_path: "login.ts" })).toContain("There is no file or folder login.ts");
  expect(await ask("list_tasks", { file_path: "src" })).toMatch(/^No tasks match in src /);
  expect(await refusal("complete_task")).toContain("give task_id");
  expect(await refusal("get_task", { task_id: "t-none" })).toContain("No task matches");
  expect(await refusal("claim_task")).toContain("No task is ready");
  expect(await refusal("review_task", { verdict: "accept" })).toContain("Yours are add_task");
  repo.write(".coppice/tasks/torn.md", "---\ntitle: [\n---\n");
  expect(await ask("list_tasks")).toMatch(/^No tasks match\.\n\nWarning: .*torn\.md/);
});

test("in a run, completing only submits, and a new task is anchored to the last file touched", () => {
  const worker = scriptedAgent([
    { write: "src/cart.ts", text: "export const total = () => 0;\n" },
    { call: "add_task", args: { title: "Test the total", priority: 4 } },
    { call: "update_task", args: { title: "Something easier" } },
    { call: "complete_task", args: { resolution: "Zeroed it" } },
  ]);
  const { repo } = runProject({ agents: { worker } }, FILES);
  const id = repo.add("Zero the total");

  runJson(repo, id, "--agent", "worker", "--verify", "false", "--retries", "0");

  expect(repo.json("show", id)).toMatchObject({ status: "failed", title: "Zero the total" });
  expect(landedIds(repo)).toEqual([]);
  expect(outcomes(repo, id)).toEqual(["check_failed"]);
  expect(repo.json("show", id).history).toContainEqual(
    expect.objectContaining({ event: "submit", message: "Zeroed it" }),
  );
  const [added] = repo.json("list", "--file", "src/cart.ts");
  expect(repo.json("show", added.id).history[0].actor).toBe("agent:worker");
});

test("a reviewer gives its verdict with review_task, and cannot complete the task", () => {
  const worker = scriptedAgent({
    turns: [
      { when: "+second", steps: [{ call: "review_task", args: { verdict: "accept" } }] },
      {
        when: "# Review",
        steps: [{ call: "complete_task" }, { call: "review_task", args: { verdict: "reject", feedback: "Once more" } }],
      },
      { when: "Once more", steps: [{ write: "a.txt", text: "second" }] },
      { steps: [{ write: "a.txt", text: "first" }] },
    ],
  });
  const { repo } = runProject({ agents: { worker } });
  const id = repo.add("Write it");
  expect(runJson(repo, "--agent", "worker", "--review", "--verify", "true").status).toBe(0);
  expect(outcomes(repo, id)).toEqual(["rejected", "reviewed", "landed", "reviewed"]);
});
