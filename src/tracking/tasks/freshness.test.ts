import { mkdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { gitRepo } from "../../../test/support/repo.ts";
import { ids, openIn, refusal } from "../../../test/support/workspace.ts";
import { doctor } from "../doctor/doctor.ts";
import { claimTask } from "./claim.ts";
import { addNote } from "./edit.ts";
import { transition } from "./lifecycle.ts";
import { listTasks, readyIds } from "./read.ts";

test("new files, edits in place and deleted files are seen by the next operation", async () => {
  const { workspace, repo, add, file, show, warnings } = await openIn();
  const first = add("First");
  repo.write(file("by-hand"), "# Before");
  expect(readyIds(workspace).sort()).toEqual(["by-hand", first]);

  // The same size and modification time, as `cp -p` or a quick editor may leave.
  for (const title of ["Second", "Latest"]) {
    repo.write(file("by-hand"), `# ${title}`);
    utimesSync(repo.path(file("by-hand")), 1, 1);
    expect(show("by-hand").title).toBe(title);
  }
  repo.write(file("by-hand"), `---\ntitle: Waits\ndependsOn: ${first.slice(0, 7)}\n---\n`);
  expect(refusal(() => claimTask(workspace, "by-hand")).message).toContain(first);

  rmSync(repo.path(file(first)));
  expect(readyIds(workspace)).toEqual([]);
  expect(warnings).toEqual([
    `${file(first)} is missing, so its task is skipped. "coppice doctor" says what to do.`,
    `by-hand waits for ${first}, which does not exist`,
  ]);
});

test("missing files get one warning between them, and one that was never readable is forgotten", async () => {
  const { workspace, repo, add, file, warnings } = await openIn();
  const tasks = [add("First"), add("Second")];
  repo.write(file("empty"), "");
  listTasks(workspace);
  for (const id of [...tasks, "empty"]) rmSync(repo.path(file(id)));
  warnings.length = 0;
  listTasks(workspace);
  expect(warnings).toEqual(['2 task files are missing, so their tasks are skipped. "coppice doctor" says what to do.']);
  expect((await doctor({ cwd: repo.dir })).map(({ id }) => id).sort()).toEqual(tasks.sort());
});

test("a task on another branch keeps its state, and a merge brings it in", async () => {
  const { workspace, repo, add, show } = await openIn();
  const shared = add("Shared");
  repo.commit();
  repo.git("checkout", "-b", "feature");
  const own = add("Only on the branch");
  claimTask(workspace, own);
  addNote(workspace, own, "Half done");
  repo.commit();

  repo.git("checkout", "main");
  expect(ids(listTasks(workspace))).toEqual([shared]);
  const later = add("Added on main");
  repo.commit();
  repo.git("merge", "feature");
  expect(ids(listTasks(workspace))).toEqual([shared, own, later]);
  expect(show(own)).toMatchObject({ status: "in_progress", notes: [{ text: "Half done" }] });
});

test("broken files, duplicates and cycles are named, and everything else goes on working", async () => {
  const { workspace, repo, add, file, warnings } = await openIn();
  const [fine, broken] = [add("Fine"), add("Soon broken")];
  const waiting = add("Waiting", { dependsOn: [broken] });
  repo.write(file(broken), "---\ntitle: Fix: this\n---\n");
  repo.write(file("latin"), Buffer.from("# Caf\xe9", "latin1"));
  repo.write(file("huge"), "x".repeat(2 ** 20 + 1));
  repo.write(file(`old/${fine}`), "# A copy");
  repo.write(file("a"), "---\ntitle: A\ndependsOn: b\n---\n");
  repo.write(file("b"), "---\ntitle: B\ndependsOn: a\n---\n");
  for (const name of ["README.md", "notes.txt", ".swap.md"]) repo.write(`.coppice/tasks/${name}`, "Not a task");

  expect(readyIds(workspace)).toEqual([fine]);
  const named = [
    `${file(broken)}:2: invalid YAML`,
    "latin.md is not UTF-8",
    "huge.md is over the limit",
    `old/${fine}.md is skipped`,
    "a → b → a",
  ];
  expect(warnings.toSorted()).toEqual(expect.arrayContaining(named.map((text) => expect.stringContaining(text))));
  expect(warnings).toHaveLength(named.length);

  repo.write(file(broken), "# Mended");
  expect(ids(transition(workspace, broken, "done").madeReady)).toEqual([waiting]);
});

test("a link by a short id finds a task whose file comes later", async () => {
  const { workspace, repo, file, show } = await openIn();
  repo.write(file("waits"), "---\ntitle: Waits\ndependsOn: t-abc\n---\n");
  expect(readyIds(workspace)).toEqual([]);
  repo.write(file("t-abcdef"), "# Blocker");
  expect(ids(transition(workspace, "t-abcdef", "done").madeReady)).toEqual(["waits"]);
  expect(show("waits").dependsOn).toEqual(["t-abcdef"]);
});

test("a file may have any name, and be moved to a subfolder", async () => {
  const { workspace, repo, file, show } = await openIn();
  repo.write(file("修复 — it"), "# 登录");
  transition(workspace, "修复 — it", "done");
  mkdirSync(repo.path(".coppice/tasks/old"));
  renameSync(repo.path(file("修复 — it")), repo.path(file("old/修复 — it")));
  expect(show("修复 — it")).toMatchObject({ title: "登录", status: "done", file: file("old/修复 — it") });
});

test("the settings choose the folder, and a slip in them loses no task", async () => {
  const repo = gitRepo({ ".coppice/config.yaml": "tasks: docs/tasks\n", "docs/tasks/one.md": "# One" });
  expect(readyIds((await openIn(repo)).workspace)).toEqual(["one"]);
  repo.write(".coppice/config.yaml", "tasks: docs/tasks\nlease: [\n");
  const { workspace, warnings } = await openIn(repo);
  expect([readyIds(workspace), warnings]).toEqual([["one"], [expect.stringContaining("config.yaml:")]]);
});
