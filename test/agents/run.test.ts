import { EventEmitter, once } from "node:events";
import { expect, test } from "vitest";
import { taskIn } from "../support/mcp.ts";
import { expectNoWorktrees, landedIds, runProject, summaryOf } from "../support/run.ts";
import { realAgent } from "./harness.ts";

const PLAN = "# Trees\n\n- [ ] [P] Plant ash\n- [ ] [P] Plant hazel\n- [ ] Plant willow\n";

const treeIn = (text) => /^# Plant (\w+)/m.exec(text)[1];

async function run(repo, env, ...flags) {
  repo.env = env;
  return summaryOf(await repo.start("run", "--json", "--retries", "0", ...flags).ended);
}

test("OpenCode takes an imported checklist to commits on the target, two tasks at once", async () => {
  const { repo } = runProject({}, { "tasks.md": PLAN });
  repo.json("import", "tasks.md");
  // Neither of the first two gets an answer until both have asked.
  const asked = new Set();
  const meeting = new EventEmitter();
  const met = once(meeting, "met");
  const { env, requests } = await realAgent("opencode", async ({ text, results, write }) => {
    if (asked.add(treeIn(text)).size === 2) meeting.emit("met");
    await met;
    return results.length === 0 ? write(`${treeIn(text)}.txt`, "Planted\n") : `Planted the ${treeIn(text)}.`;
  });

  const summary = await run(
    repo,
    env,
    "--agent",
    "opencode",
    "--verify",
    "! grep -rL Planted --include=*.txt . | grep .",
    "-j",
    "2",
  );

  expect(summary).toMatchObject({ status: 0, attempts: 3 });
  expect(summary.usage.costUsd).toBeGreaterThan(0);
  expect(repo.git("ls-files").split("\n")).toEqual(["ash.txt", "hazel.txt", "tasks.md", "willow.txt"]);
  expect(landedIds(repo)).toHaveLength(3);
  expect(requests.at(-1).text).toMatch(/# Plant willow[\s\S]*changed ash\.txt\. Planted the ash\./);
  expect(repo.run("log", landedIds(repo)[2]).stdout).toContain("Planted the willow.");
  expectNoWorktrees(repo);
});

test("OpenCode is shown its file's tasks, and adds and completes a task through the tools", async () => {
  const { repo } = runProject({}, { "ash.ts": "export function plant() {}\n" });
  const id = repo.add("Plant ash", "--at", "ash.ts#plant");
  const other = repo.add("Prune it", "--at", "ash.ts");
  const { env, requests } = await realAgent(
    "opencode",
    ({ results, write }) =>
      [
        write("ash.txt", "Planted\n"),
        { name: "coppice_add_task", arguments: { title: "Stake it" } },
        { name: "coppice_complete_task", arguments: { resolution: "Dug it in" } },
      ][results.length] ?? "Done.",
  );

  expect(await run(repo, env, id, "--agent", "opencode", "--verify", "true")).toMatchObject({ status: 0, attempts: 1 });
  expect(requests[0].text).toContain(
    `ACTIVE TASKS (Current File):\n- [ ] Plant ash (ID: ${id}) [in_progress]\n- [ ] Prune it (ID: ${other})`,
  );
  const [, added, completed] = requests.at(-1).results;
  expect(completed).toContain(`Submitted ${id}`);
  expect(repo.json("show", taskIn(added))).toMatchObject({ title: "Stake it", anchors: [{ symbol: "plant" }] });
  expect(repo.json("show", id)).toMatchObject({ status: "done", resolution: "Dug it in" });
});
