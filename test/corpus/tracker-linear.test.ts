import { expect, test, vi } from "vitest";
import { landedIds } from "../support/run.ts";
import { addProject, EAGER, hostedBacklog, pushToGitHub, refs } from "../support/trackers/backlogs.ts";
import { graphOf } from "../support/trackers/contract.ts";
import { FakeGitHub } from "../support/trackers/fake-github.ts";
import { FakeLinear } from "../support/trackers/fake-linear.ts";
import { hostedContract, labelsOf } from "../support/trackers/hosted-contract.ts";

const setUp = (settings?) => hostedBacklog(new FakeLinear(), settings);
const LONG_AGO = "2025-01-01T00:00:00.000Z";

hostedContract(setUp, "LINEAR_API_KEY");

test("the fake refuses what Linear would", async () => {
  const { store } = await setUp();
  const complaint = async (selection) => {
    const body = JSON.stringify({ query: `query Q { ${selection} }` });
    const response = await fetch(store.url + store.path, {
      method: "POST",
      headers: { authorization: store.token },
      body,
    });
    return (await response.json()).errors?.[0].message;
  };

  expect(await complaint("issues(first: 250) { nodes { id } }")).toBeUndefined();
  expect(await complaint("issues(first: 251) { nodes { id } }")).toMatch("Validation");
  expect(await complaint("issues { nodes { blockedBy } }")).toMatch("Cannot query field");
  expect(await complaint("issues(first: 250) { nodes { labels { nodes { id } } } }")).toMatch("too complex");
});

test("only a relation of the type blocks holds an issue up", async () => {
  const { store, open } = await setUp();
  const [root, blocker, similar] = addProject(store, "blocker", "similar");
  const task = store.add({ title: "task", parent: root, after: [blocker], related: [similar] });

  const { nodes } = await graphOf(await open(root), root);

  expect([task, blocker, similar].map(({ ref }) => nodes.get(ref).dependencies)).toEqual([[blocker.ref], [], []]);
});

test("archived issues are read, deleted ones are left out, and reopening brings one back from the archive", async () => {
  const { store, open } = await setUp();
  const root = store.add({ title: "Root" });
  const add = (title, fields) => store.add({ title, parent: root, archivedAt: LONG_AGO, ...fields });
  const finished = add("finished", { state: "Done" });
  add("abandoned", { state: "In Progress" });
  const deleted = add("deleted", { trashed: true });
  add("task", { archivedAt: null, after: [finished, deleted] });
  const tracker = await open(root);

  const { tasks } = await tracker.getTaskTree(root.ref);

  expect(Object.fromEntries(tasks.map(({ title, status, external }) => [title, [status, external]]))).toEqual({
    ...{ Root: ["open", false], task: ["open", false], finished: ["done", false] },
    ...{ abandoned: ["cancelled", false], deleted: ["cancelled", true] },
  });
  await expect(tracker.getTask(deleted.ref)).rejects.toMatchObject({ code: "not_found" });
  await tracker.setTaskStatus(finished.ref, "open");
  expect(finished).toMatchObject({ archivedAt: null, state: { name: "Todo" } });
});

test("priority 0 is none, not the most urgent", async () => {
  const { store, json } = await setUp();
  const root = store.add({ title: "Root" });
  for (const [priority, title] of ["none", "urgent", "high", "medium", "low"].entries()) {
    store.add({ title, priority, parent: root });
  }
  const ready = await json("ready", "--from", root.ref);
  expect(ready.map(({ title, priority }) => `${title} ${priority}`).join()).toBe(
    "urgent 0,high 1,none 2,medium 2,low 3",
  );
});

async function placesOf(tracker, issue, statuses) {
  const places = [];
  for (const status of statuses) {
    await tracker.setTaskStatus(issue.ref, status);
    expect((await tracker.getTask(issue.ref)).status).toBe(status);
    places.push([issue.state.name, ...labelsOf(issue)].join(" "));
  }
  return places;
}

test("each team's states are chosen by type, with a label where it has none for the status", async () => {
  const { store, open } = await setUp();
  store.team("OPS", [
    ["Doing more", "started", 9],
    ["Doing", "started", 3],
    ["Next", "unstarted", 1],
    ["Shipped", "completed", 1],
    ["Dropped", "canceled", 1],
  ]);
  const [usual, other] = [store.add({ title: "usual" }), store.add({ title: "other", team: "OPS" })];
  const course = ["in_progress", "review", "blocked", "cancelled", "open", "done"];

  expect(await placesOf(await open(usual), usual, course)).toEqual(
    "In Progress coppice:in-progress|In Review|Todo coppice:blocked|Canceled|Todo|Done".split("|"),
  );
  expect(await placesOf(await open(other), other, course)).toEqual(
    "Doing coppice:in-progress|Doing coppice:review|Next coppice:blocked|Dropped|Next|Shipped".split("|"),
  );
});

test("the settings can name a state, and a name that the team lacks is refused with those that it has", async () => {
  const { store, open } = await setUp({ linearStates: { done: "in review", blocked: "Backlog", failed: "Broken" } });
  const task = store.add({ title: "task" });
  const tracker = await open(task);

  await expect(tracker.setTaskStatus(task.ref, "failed")).rejects.toThrow(/ENG has no state named "Broken".*Todo/);
  expect(await placesOf(tracker, task, ["blocked", "open", "review", "done"])).toEqual(
    "Backlog|Todo|In Progress coppice:review|In Review".split("|"),
  );
});

test("a run leaves an issue that a person has started, but closes a project that they have", async () => {
  const { store, repo, run } = await setUp();
  const [root, ours, theirs] = addProject(store, "ours", "theirs");
  store.move(root, "In Progress");
  store.edit(store.move(theirs, "In Progress"), { assignee: { displayName: "ada" } });

  expect((await run(root)).unfinished).toMatchObject([{ id: theirs.ref, reason: "is held by ada" }]);
  expect(landedIds(repo)).toEqual(refs(ours));

  store.move(theirs, "Duplicate");
  expect((await run(root)).status).toBe(0);
  expect(root.state.name).toBe("Done");
});

test("with --pr, issues wait in review for the pull request that names them", async () => {
  const backlog = await setUp();
  const { store, run } = backlog;
  const { github } = await pushToGitHub(backlog, new FakeGitHub());
  const [root, task] = addProject(store, "task");

  expect(await run(root, "--pr")).toMatchObject({ status: 0, target: "coppice-pr/eng1" });

  expect(github.pulls.all).toMatchObject([{ body: expect.stringContaining("- Closes ENG-1\n- Closes ENG-2\n") }]);
  expect([task.state.name, store.statusOf(root)]).toEqual(["In Review", "open"]);
});

test("a comment from outside the workspace does not reach the agent", async () => {
  const { store, open } = await setUp();
  const task = store.add({ title: "task" });
  store.comment(task, "Sent by e-mail.", { login: null });
  expect((await (await open(task)).getTask(task.ref)).notes).toEqual([]);
});

test("what an integration files in a member's name is from outside", async () => {
  const { store, open } = await setUp();
  const root = store.add({ title: "Root" });
  for (const fields of [
    { externalUserCreator: { id: "customer" } },
    { asksExternalUserRequester: { id: "customer" } },
    { botActor: { type: "sentry" } },
    { integrationSourceType: "zendesk" },
  ])
    store.add({ title: "task", parent: root, ...fields });

  const { tasks } = await (await open(root)).getTaskTree(root.ref);

  expect(tasks.map(({ withheld }) => withheld !== undefined)).toEqual([false, true, true, true, true]);
});

test("a guest's edit is found far back in the history, and a member's later one does not hide it", async () => {
  const { store, open } = await setUp(EAGER);
  const [root, task] = addProject(store, "task");
  const tracker = await open(root);
  await tracker.getTaskTree(root.ref);
  store.rewrite(task, { description: "Planted." }, "guest");
  for (let count = 0; count < 60; count++) store.rewrite(task, { priority: 1 }, "maintainer");

  await expect.poll(async () => (await tracker.getTaskTree(root.ref)).tasks[1].withheld?.outsiders).toEqual(["guest"]);
  store.rewrite(task, { description: "Planted, and tidied." }, "maintainer");
  expect((await tracker.getTask(task.ref)).description).toBe("");
});

test("an API key is sent bare and an OAuth token as a bearer, whichever variable has it", async () => {
  const { store, open } = await setUp();
  const task = store.add({ title: "task" });
  const readWith = async (key, token) => {
    vi.stubEnv("LINEAR_API_KEY", key);
    vi.stubEnv("LINEAR_ACCESS_TOKEN", token);
    return (await (await open(task)).getTask(task.ref)).title;
  };

  expect(await readWith(undefined, store.oauthToken)).toBe("task");
  expect(await readWith(undefined, store.token)).toBe("task");
  expect(await readWith(`Bearer ${store.oauthToken}`)).toBe("task");
  await expect(readWith()).rejects.toThrow("Set LINEAR_API_KEY");
});
