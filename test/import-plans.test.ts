import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { originOf } from "../src/tracking/importers/origin.ts";
import { resolveId } from "../src/tracking/tasks/freshness.ts";
import { ownCheckOf } from "../src/tracking/tasks/own-check.ts";
import { applyVerb } from "../src/tracking/tasks/status-change.ts";
import { importer, jsonLines, remarksOf } from "./support/import.ts";
import { Repo, scratch } from "./support/repo.ts";
import { runJson, runProject } from "./support/run.ts";

const checklist = (title, ...titles) => ({
  "PLAN.md": `# ${title}\n${titles.map((each, index) => `- [ ] 1.${index + 1} ${each}\n`).join("")}`,
});
const list = (titles) => titles.map((title, index) => ({ id: index + 1, title }));
const taskMaster = (_, ...titles) => ({ "tasks.json": JSON.stringify({ tasks: list(titles) }) });
const ralph = (branchName, ...titles) => ({ "prd.json": JSON.stringify({ branchName, userStories: list(titles) }) });

/** Imports these files, and has every task done. */
async function finished(files) {
  const project = await importer();
  project.load(files);
  for (const { id, source } of Object.values(project.tasks()))
    if (source.id) applyVerb(project.workspace, id, "done", { actor: "tester" });
  return project;
}

test.each([checklist, taskMaster, ralph])("a new plan at an old path inherits nothing (%#)", async (write) => {
  const { load, ready, workspace } = await finished(write("Basket", "Add the basket", "Write the tests"));
  const [first] = workspace.db.column("SELECT id FROM files");
  const next = write("Sign-in", "Hash passwords", "Write the tests");
  const report = load(next);
  expect(report).toMatchObject({ added: 2, statuses: { open: 2 } });
  expect(remarksOf(report)).toContain("a new plan");
  expect(load(next)).toMatchObject({ unchanged: 2, statuses: { open: 2 }, remarks: [] });
  expect(originOf(workspace, resolveId(workspace, ready()[0]))?.documents).toHaveLength(1);
  expect(originOf(workspace, first)).toBeUndefined();
  expect(load(write("Basket", "Add the basket", "Write the tests"))).toMatchObject({ added: 0, statuses: { done: 2 } });
});

test("a new plan under the old title is told by its tasks, of which the routine ones say nothing", async () => {
  const { load } = await finished(checklist("Shop", "Add the basket model", "Write the tests", "Update the docs"));
  expect(load(checklist("Shop", "Hash passwords", "Write the tests", "Update the docs"))).toMatchObject({ added: 3 });
});

test("within one plan, a finished task follows a slip of the keys, and no other change of wording", async () => {
  const { load, ready } = await finished(
    checklist("Basket", "Add the baskte", "Encode prices", "Add totals", "Round half to even"),
  );
  const files = checklist("Basket", "Add a basket.", "Decode prices", "Add totals and taxes", "Round half to even");
  const report = load(files, { parallel: true });
  expect(report).toMatchObject({ added: 2, statuses: { done: 2, open: 2 } });
  expect(remarksOf(report)).toContain("so it is a new task: 1.2, 1.3");
  expect(ready()).toEqual(["1.2", "1.3"]);
  expect(load(files, { parallel: true })).toMatchObject({ unchanged: 4 });
});

test("a finished task keeps its item when notes are added to it, and not when its text is replaced", async () => {
  const plan = (text) => ({ "PLAN.md": `# Plan\n### Task 1: Add the model\n${text}\n` });
  const { load } = await finished(plan("Keep basket lines with their prices."));
  expect(load(plan("Keep basket lines with their prices.\nLanded without trouble last week."))).toMatchObject({
    added: 0,
  });
  expect(load(plan("Store each user with hashed passwords."))).toMatchObject({ added: 1, statuses: { open: 1 } });
});

test("a routine title means other work in another section, and an emptied section holds nothing open", async () => {
  const plan = (section) => ({
    "PLAN.md": `# Shop\n## 1. Base\n- [ ] 1.1 Add the price table\n## 2. ${section}\n- [ ] 2.1 Write tests\n`,
  });
  expect((await finished(plan("Basket"))).load(plan("Sign-in"))).toMatchObject({ added: 1 });

  const { load, tasks } = await importer();
  load({ "PLAN.md": "# Shop\n## Soon\n- [ ] 1.1 A\n## Later\n- [ ] 1.2 B\n" });
  load({ "PLAN.md": "# Shop\n- [x] 1.1 A\n- [x] 1.2 B\n" });
  expect(tasks().plan.status).toBe("done");
});

test("a plan's command becomes a check only when asked for, and stays one", async () => {
  const { load, tasks, workspace } = await importer();
  const plan = (command) => ({ "PLAN.md": `# Shop\n### Task 1: Totals\nValidation: \`${command}\`\n` });
  const verify = () => ownCheckOf(workspace.db, tasks()[1].id, tasks()[1].fields).verify;
  expect(load(plan("npm test")).checks).toEqual([{ task: "1", command: "npm test", used: false }]);
  expect(verify()).toBeUndefined();
  expect(load(plan("npm test"), { withChecks: true }).checks[0].used).toBe(true);
  expect(load(plan("make test")).checks[0].used).toBe(false);
  expect(verify()).toBe("npm test");
  load(plan("make test"), { withChecks: true });
  expect(verify()).toBe("make test");
});

test("only a plan's documents go with it, and only if it was imported here", async () => {
  const { repo, load, tasks, workspace } = await importer();
  const outside = new Repo(scratch());
  outside.write("design.md", "Outside");
  outside.write("tasks.md", "- [ ] 9.1 Outside\n");
  const given = ["add/tasks.md", "add/design.md", "add/specs/basket/spec.md", "docs/basket-design.md"];
  const withheld = [
    ".env",
    "add/.env",
    "add/notes.md",
    "add/design.key",
    "add/contracts/secrets.yaml",
    "add/design.local.md",
    "diary.md",
    ".git/design.md",
  ];
  for (const path of [...given, ...withheld]) repo.write(path, "Text");
  symlinkSync(repo.path(".env"), repo.path("add/requirements.md"));
  symlinkSync(outside.path("design.md"), repo.path("add/proposal.md"));
  symlinkSync(outside.dir, repo.path("add/specs/linked"));
  mkdirSync(repo.path("add/research.md"));
  const mentions = [...withheld, "docs/basket-design.md", `../..${outside.path("design.md")}`];
  expect(load({ "add/tasks.md": `See ${mentions.join(", ")}.\n\n- [ ] 1.1 Totals\n` }).documents).toEqual(given);
  expect(load({}, { path: outside.dir }).documents).toEqual([]);

  const { id, source } = tasks()[1.1];
  expect(originOf(workspace, id).documents[1]).toEqual({ path: "add/design.md", text: "Text" });
  const clone = await importer();
  cpSync(repo.path("add"), clone.repo.path("add"), { recursive: true });
  clone.load({ "export.jsonl": jsonLines({ id, title: "Totals", source }) });
  expect(originOf(clone.workspace, id).documents).toEqual(given.slice(0, 3).map((path) => ({ path })));
});

test("the agent can read the plan as the user has it and all that is cut, and none of that lands", () => {
  const { repo, out } = runProject({}, { "add/requirements.md": "Old rules\n", "add/proposal.md": "Why\n" });
  repo.env.SHOP_TOKEN = "hunter2-hunter2-hunter2";
  const own = `${"Own text.\n".repeat(9000)}OWN-END`;
  repo.write("add/tasks.md", `# Shop\n\n${"Background.\n".repeat(1500)}LATE-NOTE\n\n### Task 1: Totals\n\n${own}\n`);
  repo.write("add/design.md", `Keep cents. ${repo.env.SHOP_TOKEN}\n`);
  repo.write("add/requirements.md", "New rules\n");
  const { root } = repo.json("import", "add");

  const read = `cat add/design.md .coppice/documents/add/requirements.md .coppice/documents/${root}.md > $OUT/read`;
  expect(
    runJson(repo, "--exec", `cat > $OUT/prompt; ${read}; echo x > x.txt; git add -A`, "--verify", "true").status,
  ).toBe(0);
  const prompt = out.read("prompt");
  expect(prompt).toContain(own);
  expect(prompt).not.toContain("LATE-NOTE");
  for (const path of [
    "add/tasks.md",
    "add/design.md",
    "add/proposal.md",
    ".coppice/documents/add/requirements.md",
    `.coppice/documents/${root}.md`,
  ])
    expect(prompt).toContain(`\`${path}\``);
  expect(out.read("read")).toMatch(/^Keep cents. \[removed\]\nNew rules\n.*LATE-NOTE$/s);
  expect(repo.git("show", "--format=", "--name-only")).toBe("x.txt");
});
