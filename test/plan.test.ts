import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { runProject } from "./support/run.ts";
import { scriptedAgent } from "./support/scripted-agent.ts";

const FILES = {
  "api.ts": "export function route() {}\n",
  "goal.md": "\ufeff---\r\nby: me\r\n---\r\n# Add search\r\n\r\nBy title.\r\n",
};

const planning = (planner) => runProject({ agent: "planner", agents: { planner } }, FILES).repo;
const titles = (tasks) => tasks.map(({ title }) => title);

test("a plan is a draft of anchored tasks that wait until it is promoted, and its author can change nothing else", () => {
  const repo = planning(
    scriptedAgent([
      { write: "stray.txt" },
      { call: "add_task", args: { title: "Add the route", at: ["api.ts#route"] } },
      { call: "add_task", args: { title: "Rank hits", depends_on: ["index"] } },
      { call: "update_task", args: { task_id: "index", status: "cancelled" } },
      { say: "I assumed English." },
    ]),
  );
  repo.write(".coppice/tasks/index.md", "---\ntitle: Build the index\n---\n");

  const { id, tasks, ...plan } = repo.json("plan", "goal.md");

  expect(plan).toMatchObject({ title: "Add search", kind: "draft", complete: true });
  expect(plan.summary).toContain("I assumed English.");
  expect(repo.json("show", id).description).toContain("By title.");
  expect(tasks).toMatchObject([{ parent: id }, { parent: id, dependsOn: ["index"] }]);
  expect(repo.json("show", tasks[0].id).anchors).toMatchObject([{ symbol: "route" }]);
  expect(existsSync(repo.path("stray.txt"))).toBe(false);
  expect(titles(repo.json("ready"))).toEqual(["Build the index"]);
  expect(repo.json("promote", id).kind).toBe("project");
  expect(titles(repo.json("ready"))).toEqual(["Build the index", "Add the route"]);
});

test("a shell command plans with the command line, and a plan that is cut short is kept", () => {
  const repo = planning({ exec: 'grep -q "Add search" && coppice add First --parent "$COPPICE_TASK_ID"; exit 3' });
  expect(repo.run("plan", "Add search")).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Add search[\s\S]*First[\s\S]*status 3[\s\S]*did not finish.*coppice promote t-/),
  });
});

test("a plan that comes to nothing says why, and leaves no draft", () => {
  const repo = planning(scriptedAgent([{ say: "Search what?" }]));
  expect(repo.error("plan", "Add search").message).toContain("wrote no tasks, so there is no plan. Search what?");
  expect(repo.error("plan", "docs/goal.md").code).toBe("not_found");
  expect(repo.error("plan", " ").code).toBe("usage");
  expect(repo.json("list", "--all")).toEqual([]);
});
