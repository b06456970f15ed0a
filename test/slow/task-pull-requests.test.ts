import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Repo, scratch } from "../support/repo.ts";
import { gate, summaryOf } from "../support/run.ts";
import { addProject, hostedBacklog, nativeBacklog, pushToGitHub, WORK } from "../support/trackers/backlogs.ts";
import { FakeGitHub } from "../support/trackers/fake-github.ts";

/** It keeps its prompts, and does what the last part of each asks for. */
const AGENT = `name=$COPPICE_TASK_TITLE; cat > prompt; cat prompt >> "$OUT/prompts"; echo "printed-by-the-agent"
  if grep -q '^<<<<<<<' motto.txt 2>/dev/null; then echo both > motto.txt; coppice done $COPPICE_TASK_ID -m "Kept both, @everyone."
  elif grep -q 'needs more work' prompt; then
    if grep -q 'lint: red.txt is not tidy' prompt; then echo tidy > red.txt; fi
    if grep -q 'Please add a greeting' prompt; then echo hello > greeting.txt; coppice done $COPPICE_TASK_ID -m "Greeted."; fi
  elif [ $name = last ]; then cat red.txt greeting.txt motto.txt human.txt > last.txt
  else echo $name > $name.txt; echo $name > motto.txt; fi; rm prompt`;

function cloneOf(origin, env = {}) {
  const clone = new Repo(scratch(), env);
  clone.git(
    "clone",
    "--template=",
    "-c",
    "user.name=colleague",
    "-c",
    "user.email=colleague@example.com",
    origin.dir,
    ".",
  );
  return clone;
}

const ours = (comments) => comments.filter(({ viewerDidAuthor }) => viewerDidAuthor).map(({ body }) => body);

test("a plan goes through a red job, a review, a conflict and squashes to its end, whatever is killed, dropped or throttled", async () => {
  const backlog = await hostedBacklog(new FakeGitHub(), { poll: "150ms" });
  const { store: github, repo, out } = backlog;
  const { origin } = await pushToGitHub(backlog, github);
  const { pulls } = github;
  const [root, red, reviewed] = addProject(github, "red", "reviewed");
  const last = github.add({ title: "last", parent: root, after: [red, reviewed] });
  pulls.ci = (read) => [
    { name: "build" },
    { name: "lint", log: read("red.txt") === "red" ? "lint: red.txt is not tidy" : undefined },
  ];
  const pullFor = ({ title }) => pulls.all.find((pull) => pull.title === title);
  const hasReplied = (pull, pattern) =>
    ours([...pull.comments, ...pull.threads.flatMap(({ comments }) => comments)]).some((body) => pattern.test(body));

  let [run, isOver] = [undefined, false];
  function actAsPeople() {
    const [first, second, third] = [red, reviewed, last].map(pullFor);
    if (second?.reviews.length === 0) {
      const colleague = cloneOf(origin);
      colleague.git("switch", second.headRefName);
      for (const path of ["human.txt", ".coppice/tasks/later.md"]) colleague.write(path, "by hand\n");
      colleague.commit();
      colleague.git("push");
      pulls.review(second, "OUTSIDER wants the keys", { login: "guest", path: "reviewed.txt" });
      pulls.review(second, "Please add a greeting", { path: "reviewed.txt" });
      github.rewrite(pulls.review(second, "Fine"), { body: "OUTSIDER edited this" }, "guest");
      github.comment(second, "OUTSIDER, as a bot", { login: "helper[bot]" });
    }
    if (first?.state === "OPEN" && hasReplied(first, /failed job `lint`/) && second && hasReplied(second, /Greeted/))
      pulls.merge(first);
    if (second?.state === "OPEN" && hasReplied(second, /conflict with `main`/)) pulls.merge(second);
    if (third?.state === "OPEN") {
      isOver = true;
      pulls.merge(third);
      run.child.kill("SIGKILL");
    }
  }
  // A kill as each pull request and reply is written, so that the run never hears of it, and some more by the seed.
  const [moments] = fc.sample(
    fc.uniqueArray(fc.noBias(fc.integer({ min: 10, max: 250 })), { minLength: 12, maxLength: 12 }),
    1,
  );
  const isAt = (from, to) => () => moments.slice(from, to).includes(github.requests.length);
  const isPost = ({ operation, variables }) =>
    /PullRequest/.test(operation)
      ? /^(Create|Add)/.test(operation)
      : variables.input?.subjectId?.startsWith("PullRequest");
  github.inject("lose", { when: isPost });
  github.inject(() => run.child.kill("SIGKILL"), {
    when: (request) => isPost(request) || isAt(0, 4)(),
    times: Infinity,
  });
  github.inject("drop", { when: isAt(4, 8), times: 4 });
  github.inject("lose", { when: isAt(8, 11), times: 3 });
  github.inject("secondary", { when: isAt(11, 12) });
  github.inject(actAsPeople, { when: ({ operation }) => operation === "PullRequestState", times: Infinity });

  const flags = [
    "--json",
    "--from",
    root.ref,
    "--exec",
    AGENT,
    "--verify",
    "echo printed-by-the-check",
    "--pr-per-task",
    "-j",
    "2",
  ];
  while (!isOver) {
    run = repo.start("run", ...flags, "--watch");
    const { signal, stderr } = await run.ended;
    expect(signal, stderr).toBe("SIGKILL");
  }
  do run = repo.start("run", ...flags);
  while ((await run.ended).signal);

  expect(summaryOf(await run.ended)).toMatchObject({ status: 0, unfinished: [], pullRequests: [] });
  expect([root, red, reviewed, last].map(github.statusOf)).toEqual(Array(4).fill("done"));
  expect(origin.git("show", "main:last.txt").split("\n")).toEqual(["tidy", "hello", "both", "by hand"]);
  expect(origin.git("show", "main:.coppice/tasks/later.md")).toBe("by hand");
  expect(pulls.all.map(({ title, state }) => `${title} ${state}`).sort()).toEqual([
    "last MERGED",
    "red MERGED",
    "reviewed MERGED",
  ]);
  expect(pullFor(red).body).toMatch(
    /^Closes acme\/app#2\n[\s\S]*`red.txt`[\s\S]*was given passed[\s\S]*What it cost\n\n\d turns? of an agent/,
  );
  expect(
    [pullFor(red), pullFor(reviewed), pullFor(reviewed).threads[0], pullFor(last)].map(({ comments }) =>
      ours(comments),
    ),
  ).toEqual([
    [expect.stringMatching(/pushed \w{40} for the failed job `lint`, which passed the check/)],
    [expect.stringContaining("```\nKept both, @everyone.\n```")],
    [expect.stringContaining("```\nGreeted.\n```")],
    [],
  ]);
  expect(out.read("prompts")).toMatch(/maintainer says, at reviewed.txt:1/);
  expect(out.read("prompts")).not.toMatch(/OUTSIDER|Cleaning up/);
  expect(JSON.stringify(github.writes)).not.toMatch(/printed-by|not tidy/);
  expect(pulls.logRequests.map(({ authorization }) => authorization)).toEqual(pulls.logRequests.map(() => undefined));
}, 240_000);

test("from a fork: pull requests are capped and reported, a fresh clone goes on with them, and each way of ending blocks its task", async () => {
  const backlog = await nativeBacklog();
  const { store, repo, run, json, show, ran, configure } = backlog;
  const [root, stubborn, unwanted, third] = addProject(store, "stubborn", "unwanted", "third");
  configure({ maxPullRequests: 2, pullRequestRounds: 2, verify: "true" });
  repo.commit();
  const { github, origin: upstream } = await pushToGitHub(backlog, new FakeGitHub());
  const fork = new Repo(join(scratch(), "me/app.git"));
  repo.git("clone", "--bare", upstream.dir, fork.dir);
  Object.assign(github.repository("me/app"), { gitDir: fork.dir, forkOf: github.repository() });
  repo.git("remote", "rename", "origin", "upstream");
  repo.git("remote", "add", "origin", fork.dir);
  github.permissions.viewer = "TRIAGE";
  const { pulls } = github;
  const again = () => run(root, "--pr-per-task", "-j", "1");

  expect(await again()).toMatchObject({
    status: 0,
    landed: [],
    needsYou: [],
    pullRequests: [{ number: 1001 }, { number: 1002 }],
  });
  const [first, second] = pulls.all;
  expect([first.from.name, first.repository.name, upstream.git("for-each-ref", "--format=%(refname)")]).toEqual([
    "me/app",
    "acme/app",
    "refs/heads/main",
  ]);
  expect(first.body).toContain("`true` passed");
  expect(await json("report")).toMatchObject({
    needsYou: [],
    pullRequests: [{ url: first.url, standing: "mergeable" }, {}],
  });
  expect((await json("accept", stubborn.ref)).error.message).toMatch("when its pull request is merged");

  pulls.review(first, "Why so?", { state: "CHANGES_REQUESTED" });
  const fresh = cloneOf(fork, repo.env);
  fresh.git("remote", "add", "upstream", upstream.dir);
  expect(summaryOf(await fresh.start("run", "--json", "--pr-per-task", "--exec", WORK).ended)).toMatchObject({
    status: 0,
    attempts: 1,
  });
  expect([pulls.all.length, ours(first.comments)]).toEqual([
    2,
    [expect.stringContaining("made no change for what `maintainer` said")],
  ]);

  pulls.ci = (read) => (read("stubborn.txt") ? [{ name: "test", log: `took ${Math.random()}s` }] : []);
  first.checks.clear();
  pulls.review(second, "Hm.");
  github.comment(second, "We do not need this.");
  second.state = "CLOSED";
  expect((await again()).status).toBe(1);
  expect(ran().slice(3).sort()).toEqual(["stubborn", "third"]);
  expect([stubborn, unwanted, third].map(({ ref }) => show(ref))).toMatchObject([
    { status: "blocked", resolution: expect.stringContaining("is not sent again") },
    { status: "blocked", resolution: expect.stringMatching(/closed without being merged.*do not need this/) },
    { status: "review" },
  ]);

  pulls.merge(first);
  configure({ pullRequestRounds: 0 });
  github.comment(pulls.all[2], "One more thing");
  pulls.review(pulls.all[2], "", { state: "APPROVED" });
  await json("reopen", unwanted.ref);
  expect((await again()).landed).toMatchObject([{ id: stubborn.ref, commit: first.mergeCommit.oid }]);
  expect((await json("report")).pullRequests).toMatchObject([{ standing: "held" }, { standing: "failing" }]);
  expect([show(third.ref).resolution, pulls.all[3].headRefName]).toEqual([
    expect.stringContaining("0 rounds"),
    `${second.headRefName}.2`,
  ]);
  expect(github.writes.filter(({ operation }) => /Merge|Enqueue/.test(operation))).toEqual([]);
});

test("a refused push goes by a pull request instead, and merges are asked for only of the head that was checked", async () => {
  const backlog = await nativeBacklog();
  const { store, run, show, ran } = backlog;
  const { github, origin } = await pushToGitHub(backlog, new FakeGitHub());
  const { pulls } = github;
  const [root, first, second] = addProject(store, "first", "second");
  const merging = () => run(root, "--pr-per-task", "--auto-merge", "-j", "1");
  const asked = () => github.writes.flatMap(({ operation }) => (/Merge|Enqueue/.test(operation) ? operation : []));

  const hook = (script) => backlog.repo.write(".git/hooks/pre-push", `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  hook("echo Not on a Friday; exit 1");
  const { stopped } = await run(root, "--push", "-j", "1");
  expect(stopped).toMatch("refused by your pre-push hook: Not on a Friday");
  expect(stopped).not.toMatch("--pr");
  hook("");

  const refused = await run(root, "--push", "-j", "1");
  expect([refused.status, refused.stopped, ran()]).toEqual([
    1,
    expect.stringMatching(/refused.*hook declined[\s\S]*--pr-per-task/),
    ["first"],
  ]);

  pulls.rules.needsReview = true;
  expect((await merging()).pullRequests).toMatchObject([{ standing: "merging" }, { standing: "merging" }]);
  expect([ran(), asked()]).toEqual([["first", "second"], Array(2).fill("EnablePullRequestAutoMerge")]);

  pulls.rules = { needsReview: false, hasQueue: true };
  pulls.ci = () => [{ name: "build" }];
  const [queued, amended] = ["queued", "amended"].map((title) => store.add({ title, parent: root }));
  await run(amended, "--pr-per-task");
  const { headRefName } = pulls.all[2];
  const identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
  origin.git(
    "branch",
    "-f",
    headRefName,
    origin.git(...identity, "commit-tree", "-p", headRefName, "-m", "Mine", `${headRefName}^{tree}`),
  );
  expect((await merging()).stderr).toMatch("has commits that no run is known to have checked");
  expect([asked().slice(2), pulls.all[3].isInMergeQueue]).toEqual([["EnqueuePullRequest"], true]);

  pulls.rules.hasQueue = false;
  for (const index of [0, 1, 3]) pulls.merge(pulls.all[index]);
  const plain = store.add({ title: "plain", parent: root, after: [first, second, queued] });
  await merging();
  expect([asked().slice(3), show(plain.ref).status, show(amended.ref).status]).toEqual([
    ["MergePullRequest"],
    "done",
    "review",
  ]);
});

test("runs that each begin in a fresh clone, as on a schedule, redo nothing and repeat nothing", async () => {
  const backlog = await hostedBacklog(new FakeGitHub());
  const { store: github, repo, ran } = backlog;
  repo.commit();
  const { origin } = await pushToGitHub(backlog, github);
  const { pulls } = github;
  const task = github.add({ title: "task", labels: ["agent"] });
  const scheduled = async () => {
    const flags = [
      "--from",
      "github:acme/app",
      "--label",
      "agent",
      "--exec",
      `${WORK}; echo $$ >> task.txt`,
      "--pr-per-task",
      "--auto-merge",
    ];
    return summaryOf(await cloneOf(origin, repo.env).start("run", "--json", ...flags).ended);
  };
  pulls.ci = () => [{ name: "test", isRunning: true }];

  await scheduled();
  pulls.review(pulls.all[0], "More, please", { path: "task.txt" });
  await scheduled();
  pulls.all[0].state = "CLOSED";
  expect((await scheduled()).needsYou).toMatchObject([{ reason: "blocked" }]);
  pulls.all[0].state = "OPEN";
  for (const job of [...pulls.all[0].checks.values()].flat())
    Object.assign(job, { status: "COMPLETED", conclusion: "SUCCESS" });

  expect(await scheduled()).toMatchObject({ status: 0, attempts: 0, landed: [{ id: task.ref }] });
  expect([ran(), pulls.all.length, ours(pulls.all[0].threads[0].comments).length]).toEqual([["task", "task"], 1, 1]);
  expect([github.statusOf(task), task.labels.map(({ name }) => name)]).toEqual(["done", ["agent"]]);
});

test("fresh clones pay once for a round that is held or killed, and tell people and agents why a task waits", async () => {
  const backlog = await hostedBacklog(new FakeGitHub(), { lease: "2s" });
  const { store: github, repo, out, ran } = backlog;
  repo.commit();
  const { origin } = await pushToGitHub(backlog, github);
  const { pulls } = github;
  const task = github.add({ title: "task", labels: ["agent"] });
  const agent = `cat > "$OUT/prompt"; ${WORK}; echo $$ >> task.txt
    if grep -q 'Add a line' "$OUT/prompt"; then echo line > long.txt; fi
    if grep -q 'Drop the CI' "$OUT/prompt"; then mkdir -p .github/workflows; echo 'on: []' > .github/workflows/ci.yml; fi`;
  const flags = ["--from", "github:acme/app", "--label", "agent", "--exec", agent, "--verify", "true", "--pr-per-task"];
  const begin = (...more) => cloneOf(origin, repo.env).start("run", ...flags, ...more);
  const night = async () => summaryOf(await begin("--json").ended);
  const removeLabel = () => github.edit(task, { labels: task.labels.filter(({ name }) => name === "agent") });
  const report = () => ours(task.comments).join();
  pulls.ci = (read) => [{ name: "lint", log: read("long.txt") ? "lint: too long" : undefined }];

  await night();
  const [pull] = pulls.all;
  github.comment(pull, "Drop the CI");
  const [holder, other] = [cloneOf(origin, repo.env), cloneOf(origin, repo.env)];
  await holder.start("run", ...flags).ended;
  // What people are told is theirs to reword.
  const told = report();
  task.comments[0].body = told.replace("Its work waits", "Mind: it waits");
  const { status, stdout } = await other.start("run", ...flags).ended;
  expect([status, ran().length]).toEqual([1, 2]);
  for (const text of [stdout, told, ...ours(pull.comments)])
    expect(text).toMatch("waits for a person, since it changes the tests or how work is checked");
  expect(ours(pull.comments)).toHaveLength(1);
  expect(stdout).not.toMatch("waits to be merged");
  for (const clone of [holder, other]) expect(clone.json("report").pullRequests).toMatchObject([{ standing: "held" }]);

  github.rewrite(pull.comments[0], { body: "Add a line instead" }, "maintainer");
  removeLabel();
  const killed = begin();
  const kill = `#!/bin/sh\ncase "$*" in *coppice-task*) rm "$0"; kill -9 ${killed.child.pid};; esac\n`;
  origin.write("hooks/post-update", kill, { mode: 0o755 });
  expect([(await killed.ended).signal, out.read("prompt")]).toEqual(["SIGKILL", expect.stringMatching("Add a line")]);
  expect(report()).not.toMatch("waits for a person");

  // Its fix fails a job. That takes a round, and the comment takes none.
  const blocked = { reason: "blocked", detail: expect.stringMatching(/lint fails on .* not sent again/) };
  await night();
  expect(out.read("prompt")).not.toMatch("Add a line");
  expect(await night()).toMatchObject({ status: 1, attempts: 0, needsYou: [blocked] });
  expect([ran().length, ours(pull.comments).slice(1)]).toEqual([
    4,
    [expect.stringMatching(/pushed \w{40} in answer/), expect.stringMatching("for the failed job `lint`")],
  ]);

  removeLabel();
  await night();
  expect([ran().length, out.read("prompt")]).toEqual([5, expect.stringMatching("lint: too long")]);

  github.comment(pull, "Use a class");
  pull.state = "CLOSED";
  pulls.ci = () => [];
  expect((await night()).needsYou).toMatchObject([{ detail: expect.stringMatching("Use a class") }]);
  removeLabel();
  await night();
  expect(out.read("prompt")).toMatch(/closed without being merged[\s\S]*Use a class/);
  expect(report()).not.toMatch(/blocked|closed/);
  expect(JSON.stringify(github.writes)).not.toMatch("too long");
}, 120_000);

test("two entries at one place need no agent, a merge is made again if someone pushes meanwhile, and any clone asks once to merge it", async () => {
  const backlog = await nativeBacklog();
  const { store, repo, run, start, ran } = backlog;
  repo.write("CHANGELOG.md", "# Changes\n\n- old\n");
  const [root] = addProject(store, "one", "two");
  repo.commit();
  const { github, origin } = await pushToGitHub(backlog, new FakeGitHub());
  const flags = ["--pr-per-task", "-j", "1", "--exec", `${WORK}; echo "- $COPPICE_TASK_TITLE" >> CHANGELOG.md`];
  await run(root, ...flags);
  const [first, second] = github.pulls.all;
  github.pulls.merge(first);

  const check = gate();
  const { ended } = start(root, ...flags, "--verify", `! [ -e two.txt ] || ! mkdir "$OUT/waited" || ${check.wait}`);
  const goOn = await check.reached();
  const colleague = cloneOf(origin);
  colleague.git("switch", second.headRefName);
  colleague.write("human.txt", "by hand\n");
  colleague.commit();
  colleague.git("push");
  await goOn();

  expect(summaryOf(await ended)).toMatchObject({ status: 0, pullRequests: [{ standing: "mergeable" }] });

  github.pulls.rules.needsReview = true;
  const night = async () =>
    summaryOf(await cloneOf(origin, repo.env).start("run", "--json", ...flags, "--auto-merge").ended);
  expect((await night()).pullRequests).toMatchObject([{ standing: "merging" }]);
  second.autoMergeRequest = null;
  expect((await night()).pullRequests).toMatchObject([{ standing: "needs_review" }]);
  github.pulls.merge(second);
  expect([
    origin.git("show", "main:CHANGELOG.md"),
    origin.git("show", "main:human.txt"),
    ran(),
    second.comments,
  ]).toEqual(["# Changes\n\n- old\n- one\n- two", "by hand", ["one", "two"], []]);
});
