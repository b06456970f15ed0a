import fc from "fast-check";
import { expect, test } from "vitest";
import { writeMeta } from "../src/platform/store/meta.ts";
import { selectTasks } from "../src/platform/store/task-lists.ts";
import { NativeTracker } from "../src/tracking/trackers/native.ts";
import { treeWithin } from "../src/tracking/trackers/tree.ts";
import { anyBacklog } from "./support/design-rules.ts";
import { writeTasks } from "./support/run.ts";
import { nativeBacklog } from "./support/trackers/backlogs.ts";
import { trackerContract } from "./support/trackers/contract.ts";
import { openIn } from "./support/workspace.ts";

trackerContract(nativeBacklog);

test("the tree under a root is read without the rest of the backlog, and is the same as if it were not", async () => {
  const { repo, workspace } = await openIn();
  await fc.assert(
    fc.asyncProperty(anyBacklog, async (tasks) => {
      const fields = Array.from({ length: 9 }, (_, index) => {
        const { parent, dependsOn } = tasks[index] ?? {};
        return [`t${index}`, { parent: parent ?? undefined, dependsOn }];
      });
      writeTasks(repo, Object.fromEntries(fields));
      const tracker = new NativeTracker(workspace);
      for (const { id } of tasks) {
        const tree = await tracker.getTaskTree(id);
        const all = selectTasks(workspace.db, { unreadable: true });
        expect(tree).toEqual(treeWithin(new Map(all.map((task) => [task.id, task])), id));
      }
    }),
    { numRuns: 15 },
  );
});

test("the tree is the same object until a task changes, whoever changes it", async () => {
  const { repo, workspace, add, file } = await openIn();
  const id = add("One");
  const tracker = new NativeTracker(workspace);
  const read = () => tracker.getTaskTree(null);
  // A file that has just been written is read again until its time stamp can be trusted.
  await expect.poll(async () => Object.is(await read(), await read())).toBe(true);
  const first = await read();
  writeMeta(workspace.db, "something else", 1);
  expect(await read()).toBe(first);

  await tracker.setTaskStatus(id, "in_progress");
  expect((await read()).tasks).toMatchObject([{ status: "in_progress" }]);
  repo.json("cancel", id, "--force");
  expect((await read()).tasks).toMatchObject([{ status: "cancelled" }]);
  repo.json("reopen", id);
  repo.write(file(id), repo.read(file(id)).replace("One", "Two"));
  expect((await read()).tasks).toMatchObject([{ title: "Two" }]);
});
