import { existsSync, readdirSync, rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { designRules } from "../../../test/support/design-rules.ts";
import { ids, openIn, refusal } from "../../../test/support/workspace.ts";
import { hasCode } from "../../model/errors.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { claimTask } from "./claim.ts";
import { addDependency, addNote, editTask, removeDependency } from "./edit.ts";
import { transition } from "./lifecycle.ts";
import { listTasks, readyIds } from "./read.ts";
import { removeTasks } from "./remove.ts";
import { searchFilter } from "./search.ts";

test("a new link is refused exactly when it would make a cycle", async () => {
  const { workspace, add } = await openIn();
  const all = Array.from({ length: 5 }, (_, n) => add(`Task ${n}`));
  const links = fc.array(fc.tuple(fc.boolean(), fc.constantFrom(...all), fc.constantFrom(...all)), {
    minLength: 8,
    maxLength: 12,
  });
  const tryLinks = (links) => {
    for (const [isMove, id, other] of links) {
      const wanted = listTasks(workspace).map((task) => {
        if (task.id !== id) return task;
        return isMove ? { ...task, parent: other } : { ...task, dependsOn: [...task.dependsOn, other] };
      });
      let refused = false;
      try {
        if (isMove) editTask(workspace, id, { parent: other });
        else addDependency(workspace, id, other);
      } catch (error) {
        if (!hasCode(error, "cycle")) throw error;
        refused = true;
      }
      expect(refused).toBe(designRules(wanted).hasCycle);
    }
    for (const id of all) editTask(workspace, id, { dependsOn: [] });
    for (const id of all) editTask(workspace, id, { parent: null });
  };
  workspace.db.exec("PRAGMA synchronous = OFF");
  fc.assert(fc.property(links, tryLinks), { numRuns: 25 });
});

test("input past a limit is refused, with the limit, and leaves nothing behind", async () => {
  const { workspace, add, repo } = await openIn();
  const overLimit = (limit) => ({ code: "limit_exceeded", message: expect.stringContaining(limit) });
  expect(refusal(() => add("x".repeat(501)))).toEqual(overLimit("500"));
  expect(refusal(() => add("Long", { description: "x".repeat(2 ** 20) }))).toEqual(overLimit("1 MiB"));
  expect(readdirSync(repo.path(".coppice/tasks"))).toEqual([]);
  for (let level = 0; level < 100; level++)
    repo.write(`.coppice/tasks/n${level}.md`, `---\ntitle: A\nparent: ${level ? `n${level - 1}` : ""}\n---\n`);
  expect(refusal(() => add("Deep", { parent: "n99" }))).toEqual(overLimit("100"));
  expect(listTasks(workspace)).toHaveLength(100);
});

test("an id may be typed with spaces, in capitals, or as a unique prefix", async () => {
  const { repo, show } = await openIn();
  for (const id of ["t-abc1", "t-abd2"]) repo.write(`.coppice/tasks/${id}.md`, "Task");
  for (const typed of [" t-abc1\n", "T-ABC1", "t-abc", "abc"]) expect(show(typed).id).toBe("t-abc1");
  expect(refusal(() => show("t-ab"))).toEqual({ code: "ambiguous", message: expect.stringMatching(/t-abc1.*t-abd2/) });
  for (const typed of ["", "%", "../t-abc1"]) expect(refusal(() => show(typed)).code).toBe("not_found");
});

test("an edit applies to the file as it is now, and a link to nothing can be removed", async () => {
  const { workspace, repo, add, file, show } = await openIn();
  const id = add("Task", { labels: ["Old"] });
  repo.write(file(id), repo.read(file(id)).replace("---\n", "---\ndependsOn: gone\nowner: me # kept\n"));
  editTask(workspace, id, { addLabels: ["new"], removeLabels: ["old"] });
  expect(readyIds(workspace)).toEqual([]);
  removeDependency(workspace, id, "gone");
  expect(show(id)).toMatchObject({ labels: ["new"], dependsOn: [], fields: { owner: "me" } });
  expect(repo.read(file(id))).toContain("owner: me # kept\n");
  expect(readyIds(workspace)).toEqual([id]);
});

test("removing a task is refused while it is in use, unless forced, and leaves no warning", async () => {
  const { workspace, repo, add, as, file, show, warnings } = await openIn();
  const [mistake, held, deleted] = [add("Mistake"), add("Held"), add("Deleted")];
  const [child, dependent] = [add("Child", { parent: mistake }), add("Dependent", { dependsOn: [mistake] })];
  claimTask(as("other"), held);
  expect(refusal(() => removeTasks(workspace, [held])).code).toBe("held");
  expect(refusal(() => removeTasks(workspace, [deleted, mistake])).message).toContain(child);
  expect(show(deleted).status).toBe("open");

  rmSync(repo.path(file(deleted)));
  removeTasks(workspace, [mistake, deleted], { force: true });
  expect(existsSync(repo.path(file(mistake)))).toBe(false);
  expect(ids(listTasks(workspace, { all: true }))).toEqual([held, child, dependent]);
  expect([readyIds(workspace), warnings, show(child).parent]).toEqual([[child, dependent], [], null]);
});

test("search ranks titles first, and finds notes, Chinese, accents, prefixes and finished tasks", async () => {
  const { workspace, repo, add, file } = await openIn();
  const found = (text, options?) => ids(selectTasks(workspace.db, searchFilter(workspace, text, options ?? {})));
  const described = add("Tidy up", { description: "The tokens expire at the Café Noël" });
  const titled = add("Reject expired tokens");
  const chinese = add("修复登录页面的错误");
  addNote(workspace, chinese, "Clock skew in C++");
  transition(workspace, titled, "done");

  expect(found("token")).toEqual([titled, described]);
  expect(found("token", { statuses: ["open"] })).toEqual([described]);
  expect(found('"expired tokens"')).toEqual([titled]);
  for (const text of ["cafe noel", "CAFÉ", "cafe\u0301", "tid", "tidy"]) expect(found(text), text).toEqual([described]);
  for (const text of ["登录", "误", "skew", "c++ - clock", "sk"]) expect(found(text), text).toEqual([chinese]);
  for (const text of ["录登", '"', "*", "NEAR(", "title:x", "token OR skew"]) expect(found(text), text).toEqual([]);
  repo.write(file(titled), "# Rewritten by hand");
  expect(found("rewritten")).toEqual([titled]);
});
