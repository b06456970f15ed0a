import { expect, test } from "vitest";
import { Repo, scratch } from "../support/repo.ts";
import { landedIds, summaryOf } from "../support/run.ts";
import {
  addPlan,
  addProject,
  hostedBacklog,
  nativeBacklog,
  pushToGitHub,
  refs,
  tkBacklog,
  WORK,
} from "../support/trackers/backlogs.ts";
import { FakeGitHub } from "../support/trackers/fake-github.ts";
import { labelsOf } from "../support/trackers/hosted-contract.ts";

const BRANCH = "coppice-pr/acme-app-1";

async function setUp() {
  const backlog = await hostedBacklog(new FakeGitHub());
  return { ...backlog, ...(await pushToGitHub(backlog, backlog.store)) };
}

function cloneOf(origin, env) {
  const clone = new Repo(scratch(), env);
  clone.git("clone", "-c", "user.name=colleague", "-c", "user.email=colleague@example.com", origin.dir, ".");
  return clone;
}

test("one pull request has the work, main is untouched, and merging closes exactly its issues", async () => {
  const { store, repo, origin, run, command } = await setUp();
  const plan = addPlan(store);
  const bystander = store.add({ title: "bystander" });
  store.edit(plan.third, { title: "third fixes #6" });
  store.pulls.add({
    repository: store.repository(),
    headRefName: BRANCH,
    baseRefName: "main",
    body: "",
    isCrossRepository: true,
    headRefOid: "0".repeat(40),
  });
  store.inject("lose", { when: ({ operation }) => operation === "CreatePullRequest" });
  const before = repo.git("rev-parse", "main");
  repo.write("private.txt", "Not pushed\n");
  const unpushed = repo.commit();

  const summary = await run(plan.root, "--pr");

  const [, pull, ...more] = store.pulls.all;
  expect(summary).toMatchObject({ status: 0, target: BRANCH, pullRequest: { number: pull.number, url: pull.url } });
  expect([pull, more]).toMatchObject([{ title: "Plan", headRefName: BRANCH, baseRefName: "main" }, []]);
  expect(landedIds(origin, BRANCH)).toEqual(refs(plan.first, plan.second, plan.third));
  expect([repo, origin].map((each) => each.git("rev-parse", "main"))).toEqual([unpushed, before]);
  expect(origin.git("ls-tree", "--name-only", BRANCH)).not.toContain("private.txt");
  for (const issue of [plan.first, plan.second, plan.third])
    expect([issue.state, ...labelsOf(issue)]).toEqual(["OPEN", "coppice:review"]);

  const written = store.writes.length;
  const again = await command("run", "--from", plan.root.ref, "--exec", WORK, "--pr");
  expect([again.stdout, store.writes.length]).toEqual([expect.stringContaining(`Pull request: ${pull.url}`), written]);

  store.pulls.merge(pull);
  expect(Object.values(plan).map(store.statusOf)).toEqual(Array(5).fill("done"));
  expect(store.statusOf(bystander)).toBe("open");
});

test("a later run, even in another clone, adds to the pull request and keeps what people have added", async () => {
  const { store, repo, origin, run } = await setUp();
  const [root, easy, hard] = addProject(store, "easy", "hard");
  store.edit(hard, { labels: [store.label("coppice:blocked")] });
  expect((await run(root, "--pr")).status).toBe(1);
  const [pull] = store.pulls.all;
  expect(pull.body).toMatch(/\n\n- Closes acme\/app#2\n\nNot finished yet: 1 task\./);
  pull.body = `Please look soon.\r\n\r\n${pull.body}\r\n\r\nThanks $&`;
  store.edit(hard, { labels: [] });

  const { ended } = cloneOf(origin, repo.env).start("run", "--json", "--from", root.ref, "--exec", WORK, "--pr");

  expect(summaryOf(await ended)).toMatchObject({ status: 0, pullRequest: { number: pull.number } });
  expect(landedIds(origin, BRANCH)).toEqual(refs(easy, hard));
  expect(pull.body).toMatch(/^Please look soon\.[^#]*#1\n[^#]*#2\n[^#]*#3\n<!-- \/coppice -->\r\n\r\nThanks \$&$/);

  repo.git("update-ref", `refs/heads/${BRANCH}`, repo.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Astray"));
  await expect(run(root, "--pr")).rejects.toThrow("Pull them first");
});

test("after a merge, more work gets a new branch, and a project with none left is closed at once", async () => {
  const { store, repo, origin, run, json } = await setUp();
  const [root, first, later, never] = addProject(store, "first", "later", "never");
  for (const issue of [later, never]) store.edit(issue, { labels: [store.label("coppice:blocked")] });
  const mergeAndPull = () => {
    store.pulls.merge(store.pulls.all.at(-1));
    repo.git("pull", "--ff-only", "origin", "main");
  };
  await run(root, "--pr");
  mergeAndPull();
  store.edit(later, { labels: [] });

  const { error } = await json("run", "--from", root.ref, "--exec", WORK, "--pr", "--into", BRANCH);
  expect(error.message).toMatch("has been merged");
  expect((await run(root, "--pr")).target).toBe(`${BRANCH}.2`);
  expect(landedIds(origin, `${BRANCH}.2`)).toEqual(refs(later));
  mergeAndPull();
  expect([root, first, later].map(store.statusOf)).toEqual(["open", "done", "done"]);

  store.cancel(never);
  expect(await run(root, "--pr")).toMatchObject({ status: 0, pullRequest: null });
  expect(store.statusOf(root)).toBe("done");
});

test("work that is accepted later, or that could not be pushed, is delivered by the next run", async () => {
  const { store, origin, run, json, ran } = await setUp();
  const task = store.add({ title: "task" });
  expect((await run(task, "--pr", "--review=human")).pullRequest).toBeNull();
  await json("accept", task.ref);
  expect([task.state, ...labelsOf(task)]).toEqual(["OPEN", "coppice:review"]);

  origin.write("hooks/pre-receive", "#!/bin/sh\necho 'No access for https://secret@example.com'; exit 1\n", {
    mode: 0o755,
  });
  await expect(run(task, "--pr")).rejects.toThrow(/work is on coppice-pr.*No access for https:\/\/example.com/);
  origin.write("hooks/pre-receive", "#!/bin/sh\n");

  expect((await run(task, "--pr")).pullRequest.number).toBe(store.pulls.all[0].number);
  expect(ran()).toEqual(["task"]);
});

test.each([
  ["Coppice's own store", nativeBacklog],
  ["tk", tkBacklog],
])("tasks from %s are listed, into the branch that is checked out, and their titles close nothing", async (_, make) => {
  const backlog = await make();
  const { store, repo, run, command } = backlog;
  const { github, origin } = await pushToGitHub(backlog, new FakeGitHub());
  const task = store.add({ title: `Say \`fixes #1\` ${"🌳".repeat(200)}` });
  repo.git("switch", "-c", "develop");
  repo.git("push", "origin", "develop");

  expect((await run(task, "--pr", "--into", "feature", "--exec", "echo > made")).status).toBe(0);

  const body = expect.stringContaining(`\n- \`Say 'fixes #1' ${"🌳".repeat(200)} (${task.ref})\`\n`);
  expect(github.pulls.all).toMatchObject([{ headRefName: "feature", baseRefName: "develop", body }]);
  expect(github.pulls.all[0].title).toMatch(/^Say .*🌳…$/u);
  expect([landedIds(origin, "feature"), store.statusOf(task)]).toEqual([[task.ref], "open"]);

  github.pulls.merge(github.pulls.all[0]);
  await command("sync");
  expect(store.statusOf(task)).toBe("done");
});

test("what would keep a pull request from being made is refused before any agent starts", async () => {
  const { store, repo, json, ran } = await setUp();
  const task = store.add({ title: "task" });
  const refusal = async (...flags) =>
    (await json("run", "--from", task.ref, "--exec", WORK, "--pr", ...flags)).error.message;

  expect(await refusal("--into", "main")).toMatch("a branch of its own");
  expect(await refusal("--watch")).toMatch("cannot be used with");
  repo.git("remote", "set-url", "origin", repo.path("missing/acme/app.git"));
  expect(await refusal()).toMatch("git fetch origin failed");
  repo.git("remote", "set-url", "origin", repo.path("missing/other.git"));
  expect(await refusal()).toMatch("no repository missing/other");
  repo.git("remote", "remove", "origin");
  expect(await refusal()).toMatch("needs a remote");
  expect(ran).toThrow("ENOENT");
});

test("a fresh clone does not do again what is on the branch, and closing the pull request blocks its tasks", async () => {
  const backlog = await nativeBacklog();
  const { store, repo, run, ran } = backlog;
  const [root, task] = addProject(store, "task");
  repo.commit();
  const { github, origin } = await pushToGitHub(backlog, new FakeGitHub());
  await run(root, "--pr");
  const clone = cloneOf(origin, repo.env);
  const runThere = async () => summaryOf(await clone.start("run", "--json", root.ref, "--exec", WORK, "--pr").ended);

  expect([(await runThere()).status, clone.json("show", task.ref).status]).toEqual([0, "review"]);
  github.pulls.all[0].state = "CLOSED";
  expect((await runThere()).needsYou).toMatchObject([
    { id: task.ref, detail: expect.stringContaining("closed without") },
  ]);
  expect(ran()).toEqual(["task"]);
});
