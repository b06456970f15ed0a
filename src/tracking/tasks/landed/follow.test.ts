import fc from "fast-check";
import { expect, test } from "vitest";
import { withRemote } from "../../../../test/support/clones.ts";
import { openIn, refusal } from "../../../../test/support/workspace.ts";
import { writeData } from "../../../platform/store/state.ts";
import { syncState } from "../../sync/sync.ts";
import { claimTask } from "../claim.ts";
import { transition } from "../lifecycle.ts";
import { readyIds } from "../read.ts";
import { readHistory } from "./history.ts";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n";

/** A blocker that a dependent waits for, and a way to land tasks on the branch that is checked out. */
function withBlocker(project) {
  const { repo, workspace, add, show } = project;
  const blocker = add("Blocker");
  const dependent = add("Dependent", { dependsOn: [blocker] });
  repo.write("list.txt", LINES);
  repo.commit();
  const edit = (from, to) => repo.write("list.txt", repo.read("list.txt").replace(from, to));
  const land = (id, from = "2", to = "two", message = `Do ${id}\n\nCoppice-Task: ${id}`) => {
    edit(from, to);
    const commit = repo.commit(message);
    workspace.db.transaction(() => {
      writeData(workspace.db, id, { commit, branch: repo.git("branch", "--show-current") });
      transition(workspace, id, "done");
    });
    return commit;
  };
  const standing = () => [show(blocker).status, show(blocker).absent?.reason, readyIds(workspace).includes(dependent)];
  return { ...project, blocker, dependent, edit, land, standing };
}

const THERE = ["done", undefined, true];
const BLOCKED = ["blocked", undefined, false];

test("work on another branch holds up its dependents until it is merged, rebased or squashed in", async () => {
  const { repo, workspace, add, blocker, dependent, edit, land, standing } = withBlocker(await openIn());
  const earlier = add("Earlier");
  repo.commit();
  repo.git("switch", "-c", "side");
  land(earlier, "2", "too");
  land(blocker, "too", "two");
  expect(standing()).toEqual(THERE);
  repo.git("switch", "main");
  edit("5", "five");
  const start = repo.commit();
  expect(standing()).toEqual(["done", "elsewhere", false]);
  expect(refusal(() => claimTask(workspace, dependent)).message).toMatch(
    "whose work is on side, and not on this branch",
  );

  const ways = [
    ["merge", "side"],
    ["cherry-pick", "main..side"],
    ["merge", "--squash", "side"],
  ];
  for (const [index, way] of ways.entries()) {
    repo.git("switch", "-c", `way-${index}`, start);
    expect(standing()).toEqual(["done", "elsewhere", false]);
    repo.git(...way);
    repo.commit("No trailers here");
    expect(standing()).toEqual(THERE);
  }
  repo.git("revert", "--no-edit", "HEAD");
  expect(standing()).toEqual(["done", "reverted", false]);
});

test("a revert or a reset blocks the task, until the work is back or a person says otherwise", async () => {
  const { repo, workspace, show, blocker, land, standing } = withBlocker(await openIn());
  const commit = land(blocker);
  repo.git("switch", "-c", "experiment");
  repo.git("revert", "--no-edit", commit);
  expect(standing()).toEqual(["done", "reverted", false]);
  repo.git("switch", "main");
  expect(standing()).toEqual(THERE);

  repo.git("reset", "--hard", "HEAD^");
  expect([standing(), show(blocker).resolution]).toEqual([BLOCKED, expect.stringContaining("no longer on main")]);
  repo.git("reset", "--hard", commit);
  expect(standing()).toEqual(THERE);

  repo.git("revert", "--no-edit", commit);
  expect([standing(), show(blocker).resolution]).toEqual([BLOCKED, expect.stringContaining("reverted by")]);
  repo.git("revert", "--no-edit", "HEAD");
  expect(standing()).toEqual(THERE);

  // As a forge squashes it: the subject, and no commit's name.
  repo.git("revert", "--no-commit", commit);
  repo.commit(`Revert "Do ${blocker}" (#13)`);
  expect(standing()).toEqual(BLOCKED);
  for (const verb of ["reopen", "done"]) transition(workspace, blocker, verb);
  repo.commit();
  expect(standing()).toEqual(THERE);
});

test("reverting a squash that has no trailer blocks the task, and another revert does not", async () => {
  const { repo, show, blocker, edit, land, standing } = withBlocker(await openIn());
  repo.git("switch", "-c", "side");
  land(blocker);
  repo.git("switch", "main");
  edit("7", "seven");
  repo.git("revert", "--no-edit", repo.commit());
  expect(standing()).toEqual(["done", "elsewhere", false]);

  repo.git("merge", "--squash", "side");
  repo.git("revert", "--no-edit", repo.commit("No trailers here"));
  const revert = repo.git("rev-parse", "--short=10", "HEAD");
  expect([standing(), show(blocker).resolution]).toEqual([BLOCKED, expect.stringContaining(`reverted by ${revert}`)]);
  repo.git("revert", "--no-edit", "HEAD");
  expect(standing()).toEqual(THERE);
});

test("a revert under one's own message blocks the task, in any clone, until the work is put back", async () => {
  const { first, clone } = await withRemote();
  const { repo, show, add, blocker, edit, land, standing } = withBlocker(first);
  const [stacked, squashed] = [add("Stacked"), add("Squashed")];
  repo.commit();
  repo.write("logo.bin", "\0\u0001");
  const work = land(blocker);
  edit("7", "seven");
  repo.commit();
  expect(standing()).toEqual(THERE);

  repo.git("revert", "--no-commit", work);
  const revert = repo.commit("Back that out");
  edit("1", "one");
  repo.commit();
  expect(standing()).toEqual(BLOCKED);
  const resolution = expect.stringContaining(`reverted by ${revert.slice(0, 10)}`);
  expect([show(blocker), (await clone()).show(blocker)]).toMatchObject(
    Array(2).fill({ status: "blocked", resolution }),
  );

  repo.git("reset", "--hard", `${revert}^`);
  expect(standing()).toEqual(THERE);
  repo.git("reset", "--hard", revert);
  expect(standing()).toEqual(BLOCKED);
  repo.git("cherry-pick", "--no-commit", work);
  repo.commit("It was right after all");
  expect(standing()).toEqual(THERE);

  const later = [land(stacked, "5", "fife"), land(squashed, "fife", "five", "Its trailer is lost (#7)")];
  repo.git("revert", "--no-commit", ...later.reverse());
  repo.commit("Neither of those");
  expect([blocker, stacked, squashed].map((id) => show(id).status)).toEqual(["done", "blocked", "blocked"]);
});

test("work that is only changed later stays done", async () => {
  const { repo, add, show, edit, land } = withBlocker(await openIn());
  const remove = (path) => repo.git("rm", path);
  const fates = {
    renamed: (path) => repo.git("mv", path, "elsewhere.txt"),
    "cut short": (path) => repo.write(path, "second\n"),
    replaced: (path) => [remove(path), repo.write("better.txt", "Quite another way\n")],
    "copied and then deleted": (path) => [repo.write("copy.txt", `  ${repo.read(path)}`), repo.commit(), remove(path)],
    "removed by another task": (path) => [remove(path), repo.commit("Tidy\n\nCoppice-Task: t-other")],
  };
  const tasks = [...Object.keys(fates), "turned back", "repeated"].map((title) => add(title));
  repo.commit();
  for (const [index, [name, fate]] of Object.entries(fates).entries()) {
    repo.write(`${index}.txt`, `The work that is ${name}\nsecond\n`);
    land(tasks[index], "", "");
    fate(`${index}.txt`);
    repo.commit();
  }
  // A task that undoes a person's commit, and a person who takes out a line like the one that a task added.
  edit("2", "two");
  repo.commit();
  land(tasks[5], "two", "2");
  land(tasks[6], "8", "8\n4");
  edit("4\n", "");
  repo.commit();

  expect(tasks.map((id) => show(id))).toMatchObject(tasks.map(() => ({ status: "done" })));
});

test("a project counts only with all its work, and a parent waits for its children's", async () => {
  const { repo, workspace, add, land } = withBlocker(await openIn());
  const [project, parent] = [add("Project", { kind: "project" }), add("Parent")];
  const [inProject, child] = [add("In project", { parent: project }), add("Child", { parent })];
  const after = add("After", { dependsOn: [project] });
  repo.commit();
  repo.git("switch", "-c", "side");
  land(inProject);
  land(child, "7", "seven");
  expect(readyIds(workspace)).toEqual(expect.arrayContaining([parent, after]));
  repo.git("switch", "main");
  expect(readyIds(workspace).filter((id) => id === parent || id === after)).toEqual([]);
});

test("a clone that has yet to pull changes no status, and a pull finishes what others have landed", async () => {
  const { first, clone } = await withRemote();
  const { repo, workspace, add, blocker, dependent, land } = withBlocker(first);
  const unsynced = add("Unsynced");
  const mate = await clone();
  land(blocker);
  await syncState(workspace);
  land(unsynced, "7", "seven");
  repo.git("push", "origin", "main");
  transition(mate.workspace, unsynced, "fail");

  await syncState(mate.workspace);
  for (const step of ["status", "fetch"]) {
    mate.repo.git(step);
    mate.repo.git("switch", "--detach");
    readyIds(mate.workspace);
    mate.repo.git("switch", "main");
    expect([mate.show(blocker), readyIds(mate.workspace)]).toMatchObject([
      { status: "done", absent: { reason: "unpulled" } },
      [],
    ]);
  }
  mate.repo.git("pull");
  expect([readyIds(mate.workspace), mate.show(unsynced).status]).toEqual([[dependent], "done"]);
});

test("history that is kept from one commit to the next is what a fresh reading gives", async () => {
  const { repo, workspace } = await openIn();
  const tree = repo.git("rev-parse", "HEAD^{tree}");
  const commits = [repo.git("rev-parse", "HEAD")];
  const [steps] = fc.sample(fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(2)), { minLength: 25, maxLength: 25 }), 1);
  for (const [parent, other, kind] of steps) {
    const [first, second] = [parent, other].map((index) => commits.at(-1 - (index % Math.min(4, commits.length))));
    const message = [`Work\n\nCoppice-Task: t-${commits.length}`, `Undo\n\nThis reverts commit ${first}.`, "Merge"][
      kind
    ];
    commits.push(repo.git("commit-tree", tree, "-m", message, "-p", first, ...(kind === 2 ? ["-p", second] : [])));
  }
  const landingsAt = (tip) => Object.fromEntries(readHistory(workspace, tip).landings);
  const kept = commits.map(landingsAt);
  const fresh = commits.map((tip) => {
    workspace.db.exec("DELETE FROM meta WHERE key = 'history'");
    return landingsAt(tip);
  });
  expect(kept).toEqual(fresh);
  expect(kept.some((landings) => Object.keys(landings).length > 0)).toBe(true);
});

test("a fresh clone blocks what was landed and reverted, until someone reopens it, there or in a clone that it syncs with", async () => {
  const { first, clone } = await withRemote();
  const { repo, workspace, blocker, land } = withBlocker(first);
  repo.git("revert", "--no-edit", land(blocker));
  const revert = repo.git("rev-parse", "HEAD");
  repo.git("push", "origin", "main");
  transition(workspace, blocker, "reopen");
  const [one, other] = [await clone(), await clone()];
  for (const mate of [one, other]) {
    expect(readyIds(mate.workspace)).toEqual([]);
    expect(mate.show(blocker)).toMatchObject({ status: "blocked", resolution: expect.stringContaining("reverted by") });
    expect(mate.warnings).toEqual([]);
  }

  repo.git("revert", "--no-edit", revert);
  repo.git("push", "origin", "main");
  one.repo.git("pull");
  expect(one.show(blocker).status).toBe("done");
  one.repo.git("reset", "--hard", "HEAD^");
  transition(one.workspace, blocker, "reopen");
  one.repo.git("switch", "-c", "next");
  expect(readyIds(one.workspace)).toEqual([blocker]);

  await syncState(workspace);
  await syncState(other.workspace);
  expect(readyIds(other.workspace)).toEqual([blocker]);
});
