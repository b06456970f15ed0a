import { expect, test } from "vitest";
import { hostedBacklog, tkBacklog } from "../../../test/support/trackers/backlogs.ts";
import { FakeGitHub } from "../../../test/support/trackers/fake-github.ts";
import { FakeLinear } from "../../../test/support/trackers/fake-linear.ts";
import { buildGraph } from "../../model/graph/graph.ts";
import { nextAvailable } from "../../model/graph/readiness.ts";
import { checkedOutBranch } from "../../platform/git/branch.ts";
import { BranchFollower } from "./follower.ts";

test.each([
  ["tk", tkBacklog],
  ["GitHub", () => hostedBacklog(new FakeGitHub())],
])(
  "in %s, a run finishes what a trailer names, waits for work elsewhere, and blocks what is reverted, once",
  async (_, make) => {
    const { store, repo, workspace, open } = await make();
    const root = store.add({ title: "Root" });
    const blocker = store.add({ title: "Blocker", parent: root });
    const dependent = store.add({ title: "Dependent", parent: root, after: [blocker] });
    const standing = async () => {
      const tracker = await open(root);
      const followed = { branch: async () => checkedOutBranch(workspace.repository) };
      const follower = new BranchFollower(workspace, { tracker, source: root.ref }, followed, true);
      const graph = buildGraph(await follower.read(() => tracker.getTaskTree(root.ref)));
      return [graph.nodes.get(blocker.ref).task.status, ...nextAvailable(graph).map(({ id }) => id)];
    };
    repo.git("switch", "-c", "side");
    repo.write("work.txt", "Work\n");
    repo.git("add", "work.txt");
    repo.git("commit", "-m", `Work\n\nCoppice-Task: ${blocker.ref}`);

    expect(await standing()).toEqual(["done", dependent.ref]);
    repo.git("switch", "main");
    expect(await standing()).toEqual(["done"]);
    repo.git("merge", "side");
    repo.git("revert", "--no-edit", "HEAD");
    expect(await standing()).toEqual(["blocked"]);
    store.close(blocker);
    expect(await standing()).toEqual(["done", dependent.ref]);
  },
);

test.each([
  ["tk", tkBacklog],
  ["GitHub", () => hostedBacklog(new FakeGitHub())],
  ["Linear", () => hostedBacklog(new FakeLinear())],
])("in %s, reverted work is not offered again until a person reopens it", async (_, make) => {
  const { store, repo, workspace, open } = await make();
  const task = store.add({ title: "Task" });
  const tracker = await open(task);
  const statusAfterRun = async (through = tracker) => {
    const followed = { branch: async () => checkedOutBranch(workspace.repository) };
    const follower = new BranchFollower(workspace, { tracker: through, source: task.ref }, followed, true);
    return (await follower.read(() => tracker.getTaskTree(task.ref))).tasks[0].status;
  };
  const land = () => {
    repo.write("work.txt", "Work\n");
    repo.git("add", "work.txt");
    repo.git("commit", "-m", `Work\n\nCoppice-Task: ${task.ref}`);
  };
  land();
  repo.git("revert", "--no-edit", "HEAD");
  expect(await statusAfterRun()).toBe("blocked");
  await tracker.setTaskStatus(task.ref, "open");
  expect(await statusAfterRun()).toBe("open");

  land();
  await tracker.setTaskData(task.ref, { commit: repo.git("rev-parse", "HEAD") });
  await tracker.setTaskStatus(task.ref, "done");
  repo.git("revert", "--no-edit", "HEAD");
  const diesAfterAWrite = new Proxy(tracker, {
    get:
      (_, name) =>
      async (...args) => {
        const answer = await tracker[name](...args);
        if (name !== "getTask") throw new Error("Killed");
        return answer;
      },
  });
  await expect(statusAfterRun(diesAfterAWrite)).rejects.toThrow("Killed");
  expect(await statusAfterRun()).toBe("blocked");
  expect((await tracker.getTask(task.ref)).resolution).toContain("reverted by");
});
