import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { withRemote } from "../../../test/support/clones.ts";
import { CLI } from "../../../test/support/repo.ts";
import { ids, openIn } from "../../../test/support/workspace.ts";
import { CoppiceError } from "../../model/errors.ts";
import { commitFiles } from "../../platform/git/plumbing.ts";
import { readRecords } from "../../platform/store/records.ts";
import { writeData } from "../../platform/store/state.ts";
import { claimTask } from "../tasks/claim.ts";
import { addNote } from "../tasks/edit.ts";
import { transition } from "../tasks/lifecycle.ts";
import { everyTask, listTasks, readyIds } from "../tasks/read.ts";
import { removeTasks } from "../tasks/remove.ts";
import { receive } from "./receive.ts";
import { syncState } from "./sync.ts";

async function syncInTurn(...clones) {
  const results = [];
  for (const { workspace } of clones) results.push(await syncState(workspace));
  return results;
}

test("two clones keep each other's notes, history and data, and a project closes across them", async () => {
  const { first, remote, clone } = await withRemote();
  const parent = first.add("Project", { kind: "project" });
  const [a, b] = [first.add("A", { parent }), first.add("B", { parent })];
  const second = await clone();
  for (const [{ workspace }, id] of [
    [first, a],
    [second, b],
  ]) {
    addNote(workspace, a, `From ${workspace.actor()}`);
    writeData(workspace.db, a, { [workspace.actor()]: "here" });
    transition(workspace, id, "done", { message: "登录 $&" });
  }
  await syncInTurn(first, second, first);

  expect(everyTask(second.workspace)).toEqual(everyTask(first.workspace));
  expect(first.show(a)).toMatchObject({
    notes: [{ text: "From first" }, { text: "From second" }],
    data: { first: "here", second: "here" },
  });
  expect(listTasks(first.workspace)).toEqual([]);

  const tip = remote.git("rev-parse", "coppice/state");
  expect(await syncInTurn(second, first)).toMatchObject([
    { received: 0, sent: 0 },
    { received: 0, sent: 0 },
  ]);
  expect(remote.git("rev-parse", "coppice/state")).toBe(tip);
  expect(second.repo.git("status", "--short", "--branch")).toBe("## main...origin/main");
});

test("a disagreement names who made each change, not who held the task", async () => {
  const { first, clone } = await withRemote();
  const id = first.add("Task");
  claimTask(first.workspace, id);
  await syncInTurn(first);
  const second = await clone();
  transition(second.workspace, id, "done", { force: true });
  transition(first.workspace, id, "block");
  const [, { disagreements }] = await syncInTurn(second, first);
  expect(disagreements[0].message).toContain("done (second) is kept over blocked (first)");
});

test("finished work beats a change made without knowing of it, but not one made knowing", async () => {
  const { first, clone } = await withRemote();
  const id = first.add("Task");
  const second = await clone();
  transition(first.workspace, id, "done");
  claimTask(second.workspace, id);
  const [, { disagreements }] = await syncInTurn(first, second);
  expect(disagreements).toEqual([
    { id, message: expect.stringContaining("done (first) is kept over in_progress (second)") },
  ]);

  transition(second.workspace, id, "reopen");
  await syncInTurn(second, first);
  expect(readyIds(first.workspace)).toEqual([id]);
});

test("a lease that seems to run out in another clone undoes neither its renewal nor its result", async () => {
  const { first, clone } = await withRemote();
  const [renewed, submitted] = [first.add("Renewed"), first.add("Submitted")];
  for (const id of [renewed, submitted]) claimTask(first.workspace, id, { leaseMs: 600_000 });
  await syncInTurn(first);
  const second = await clone();
  claimTask(first.workspace, renewed, { leaseMs: 3_600_000 });
  transition(first.workspace, submitted, "submit");

  vi.setSystemTime(Date.now() + 700_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(readyIds(second.workspace)).toHaveLength(2);
  await syncInTurn(second, first, second);
  expect(listTasks(second.workspace).map(({ status }) => status)).toEqual(["in_progress", "review"]);
});

test("three clones that act and exchange state in any order end the same", async () => {
  const clones = await Promise.all(["one", "two", "three"].map((actor) => openIn(undefined, actor)));
  const tasks = ["project", "a", "b"];
  for (const { workspace, repo, file } of clones) {
    workspace.db.exec("PRAGMA synchronous = OFF");
    repo.write(file("project"), "---\ntitle: Project\nkind: project\n---\n");
    for (const id of ["a", "b"]) repo.write(file(id), "---\ntitle: Task\nparent: project\n---\n");
  }
  const pull = (to, from) => receive(to.workspace, readRecords(from.workspace.db).values()).changed.length;
  const [hub] = clones;
  const exchange = (clone) => pull(clone, hub) + pull(hub, clone);
  const verbs = fc.constantFrom(
    "sync",
    "sync",
    "claim",
    "submit",
    "reject",
    "done",
    "done",
    "block",
    "cancel",
    "reopen",
    "reopen",
  );
  const steps = fc.array(fc.tuple(fc.constantFrom(...clones.keys()), verbs, fc.constantFrom(...tasks)), {
    minLength: 8,
    maxLength: 16,
  });

  const property = fc.property(steps, (steps) => {
    for (const { workspace } of clones) {
      workspace.db.exec(
        "DELETE FROM events; UPDATE states SET status = 'open', assignee = NULL, lease_until = NULL, resolution = NULL",
      );
    }
    for (const [index, verb, id] of steps) {
      try {
        if (verb === "sync") exchange(clones[index]);
        else if (verb === "claim") claimTask(clones[index].workspace, id);
        else transition(clones[index].workspace, id, verb);
      } catch (error) {
        if (!(error instanceof CoppiceError)) throw error;
      }
    }
    for (const clone of [...clones, ...clones]) exchange(clone);
    expect(clones.map(exchange)).toEqual([0, 0, 0]);
    const view = ({ show }) =>
      tasks.map(show).map(({ status, assignee, history }) => [status, assignee, history.length]);
    expect(clones.map(view)).toEqual(clones.map(() => view(hub)));
  });
  fc.assert(property, { numRuns: 40 });
});

test("a push that loses a race is merged and made again, and one that is refused says why", async () => {
  const { first, remote, clone } = await withRemote();
  const id = first.add("Task");
  const second = await clone();
  addNote(first.workspace, id, "First");
  addNote(second.workspace, id, "Second");
  const syncOtherOnce = `#!/bin/sh\nrm "$0"\n"${process.execPath}" "${CLI}" -C "${second.repo.dir}" sync\n`;
  first.repo.write(".git/hooks/pre-push", syncOtherOnce, { mode: 0o755 });
  await syncInTurn(first);
  expect(first.show(id).notes).toHaveLength(2);

  addNote(first.workspace, id, "Third");
  remote.write("hooks/pre-receive", "#!/bin/sh\necho No pushing today\nexit 1\n", { mode: 0o755 });
  await expect(syncState(first.workspace)).rejects.toThrow(/No pushing today/);
});

test("a task removed in one clone is not offered in another that still has its file", async () => {
  const { first, clone } = await withRemote();
  const id = first.add("Mistake");
  const second = await clone();
  removeTasks(first.workspace, [id]);
  await syncInTurn(first, second);
  expect(readyIds(second.workspace)).toEqual([]);
});

test("a damaged line on the branch is named and skipped, and a newer branch is refused", async () => {
  const { workspace, repo, add, warnings } = await openIn();
  add("Task");
  const commit = (files) =>
    commitFiles(repo.dir, {
      ref: "refs/heads/coppice/state",
      parent: undefined,
      message: "By hand",
      files: new Map(Object.entries(files)),
    });
  commit({ "tasks/00.jsonl": '{"id":"x","state":{"status":"nonsense"}}\n' });
  expect(await syncState(workspace)).toMatchObject({ remote: null, sent: 1 });
  expect(warnings).toEqual([expect.stringContaining("tasks/00.jsonl:1")]);
  commit({ version: "2\n" });
  await expect(syncState(workspace)).rejects.toMatchObject({ code: "newer_version" });
});

test("a fresh clone takes its state from the branch, which overrules a trailer", async () => {
  const { first, clone } = await withRemote();
  const [finished, reopened, landedSince] = ["Finished", "Reopened", "Landed since"].map((title) => first.add(title));
  for (const id of [finished, reopened]) transition(first.workspace, id, "done", { message: "Fixed" });
  first.repo.commit(`Work\n\nCoppice-Task: ${reopened}`);
  transition(first.workspace, reopened, "reopen");
  await syncInTurn(first);
  first.repo.commit(`Work\n\nCoppice-Task: ${landedSince}`);

  const second = await clone();
  expect([readyIds(second.workspace), second.warnings]).toEqual([[reopened], []]);
  expect(second.show(finished)).toEqual(first.show(finished));
});

test("with no branch it takes trailers, except those of commits that stay reverted", async () => {
  const { first, clone } = await withRemote();
  const { repo, add } = first;
  const parent = add("Project", { kind: "project" });
  const [kept, reverted, restored, merged] = [add("Kept", { parent }), add("Reverted"), add("Restored"), add("Merged")];
  repo.commit();
  const land = (id) => {
    repo.write(id, "Work");
    return repo.commit(`Work\n\nCoppice-Task: ${id}`);
  };
  land(kept);
  repo.git("revert", "--no-edit", land(reverted));
  repo.git("revert", "--no-edit", land(restored));
  repo.git("revert", "--no-edit", "HEAD");
  repo.git("checkout", "-b", "side");
  land(merged);
  repo.git("checkout", "main");
  repo.git("merge", "--no-ff", "--no-edit", "side");
  repo.git("revert", "--no-edit", "-m", "1", "HEAD");

  expect(ids(listTasks((await clone()).workspace))).toEqual([reverted, merged]);
});

test("with neither, it says so once", async () => {
  const { first, clone } = await withRemote();
  first.add("Task");
  const second = await clone();
  expect(second.warnings).toEqual([expect.stringContaining("1 task but no state")]);
  expect((await openIn(second.repo)).warnings).toEqual([]);
});
