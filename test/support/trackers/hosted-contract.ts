import { expect, onTestFinished, test, vi } from "vitest";
import { gate, landedIds, summaryOf } from "../run.ts";
import { addPlan, addProject, refs, WORK } from "./backlogs.ts";
import { fromContract, graphOf, trackerContract } from "./contract.ts";
import { labelsContract } from "./labels-contract.ts";
import { outsidersContract } from "./outsiders-contract.ts";

const isWrite = (request) => request.isWrite;
export const labelsOf = (issue) => issue.labels.map(({ name }) => name);

/** What a tracker behind an API must do, on top of what every tracker must. */
export function hostedContract(setUp, tokenVariable) {
  trackerContract(setUp);
  fromContract(setUp);
  outsidersContract(setUp);
  labelsContract(setUp);

  test("in 5,000 issues, a three-level tree of 300 takes at most 10 requests and fetches no other issue", async () => {
    const { store, json } = await setUp();
    const tree = [store.add({ title: "Root" })];
    for (let count = 1; count < 5000; count++) {
      if (count % 16 !== 0 || tree.length === 300) store.add({ title: `unrelated ${count}`, after: [tree.at(-1)] });
      else if (tree.length <= 13) tree.push(store.add({ title: `section ${count}`, parent: tree[0] }));
      else tree.push(store.add({ title: `task ${count}`, parent: tree[1 + (tree.length % 13)], after: [tree.at(-1)] }));
    }

    const listed = await json("list", "--from", tree[0].ref);

    expect(listed).toHaveLength(300);
    expect(store.requests.length).toBeLessThanOrEqual(10);
    expect(refs(...store.fetched).sort()).toEqual(refs(...tree).sort());
  });

  test("every page of labels, blockers and comments is read, however short the pages are", async () => {
    const { store, open } = await setUp();
    const names = Array.from({ length: 7 }, (_, index) => `n${index}`);
    const [root, ...blockers] = addProject(store, ...names);
    const task = store.add({ title: "task", parent: root, after: blockers, labels: names });
    for (const name of names) store.comment(task, name);
    store.pageSize = 2;
    const tracker = await open(root);
    await tracker.setTaskStatus(task.ref, "blocked", "Why.");

    const node = (await graphOf(tracker, root)).nodes.get(task.ref);

    expect(node.task.labels.toSorted()).toEqual(names);
    expect(node.dependencies.toSorted()).toEqual(refs(...blockers).sort());
    const notes = names.map((text) => ({ text, author: "maintainer" }));
    expect(await tracker.getTask(task.ref)).toMatchObject({ status: "blocked", resolution: "Why.", notes });
  });

  test.each(["502", "drop", "cut", "partial"])(
    "a reading is whole after a passing %s at any request, and an error if that lasts",
    async (fault) => {
      const { store, open } = await setUp();
      const { root } = addPlan(store);
      const whole = await (await open(root)).getTaskTree(root.ref);
      const { length } = store.requests;
      for (let nth = 1; nth <= length; nth++) {
        for (const times of [1, Infinity]) {
          const from = store.requests.length + nth;
          const end = store.inject(fault, { when: () => store.requests.length >= from, times });
          const reading = (await open(root)).getTaskTree(root.ref);
          if (times === 1) expect(await reading).toEqual(whole);
          else await expect(reading).rejects.toMatchObject({ code: "unavailable" });
          end();
        }
      }
    },
  );

  test.each(["502", "lose"])(
    "a change of status that meets %s at any write is completed by trying again",
    async (fault) => {
      const { store, open } = await setUp();
      for (let nth = 1, wasMet = true; wasMet; nth++) {
        const task = store.add({ title: "task" });
        const tracker = await open(task);
        await tracker.setTaskStatus(task.ref, "in_progress");
        const at = store.writes.length + nth;
        const end = store.inject(fault, { when: () => store.writes.length === at });
        const finish = () => tracker.setTaskStatus(task.ref, "done", "Finished.");

        wasMet = await finish().then(
          () => false,
          ({ code }) => code === "unavailable",
        );
        end();
        expect(wasMet).toBe(store.writes.length === at);
        expect((await tracker.getTask(task.ref)).status).not.toBe("open");
        await finish();

        expect([store.statusOf(task), labelsOf(task), task.comments.length]).toEqual(["done", [], 1]);
      }
    },
  );

  test("a blocker that the token cannot read is an error, not a free task", async () => {
    const { store, open } = await setUp();
    const task = store.add({ title: "task", after: [store.add({ title: "secret", isHidden: true })] });
    await expect((await open(task)).getTaskTree(task.ref)).rejects.toThrow(/only part of the tree/);
  });

  test("throttling is waited out, with no request before its time", async () => {
    const { store, open } = await setUp();
    const task = store.add({ title: "task" });
    store.inject("throttle", { when: isWrite });

    await (await open(task)).setTaskStatus(task.ref, "done", "Finished.");

    expect(store.throttledUntil).toBeGreaterThan(0);
    expect([store.statusOf(task), task.comments.length, store.impatient]).toEqual(["done", 1, 0]);
  });

  test("a long rate limit ends a listing at once, and a run waits for it until it is interrupted", async () => {
    const { store, json, start } = await setUp();
    const task = store.add({ title: "task" });
    store.spent = store.allowance;

    const { error } = await json("list", "--from", task.ref);
    expect(error).toEqual({ code: "unavailable", message: expect.stringMatching(/rate limit.*again in (59m|1h)/) });

    const { child, printed, ended } = start(task);
    await printed(/rate limit is reached, so the run waits/);
    child.kill("SIGINT");
    expect((await ended).status).not.toBe(0);
    expect(store.requests).toHaveLength(2);
  });

  test("the tree is answered from a copy that has its own writes, and polling takes a quarter of the allowance", async () => {
    const { store, open } = await setUp({ poll: "1s" });
    const [root, task] = addProject(store, "task");
    store.allowance = 400;
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const tracker = await open(root);
    const statuses = async () => (await tracker.getTaskTree(root.ref)).tasks.map(({ status }) => status);
    await statuses();
    await tracker.setTaskStatus(task.ref, "in_progress");
    store.add({ title: "added", parent: root });
    store.spent = 0;

    expect([await statuses(), store.spent]).toEqual([["open", "in_progress"], 0]);
    for (let second = 0; second < 3600; second++) {
      vi.setSystemTime(Date.now() + 1000);
      await statuses();
    }
    expect(await statuses()).toHaveLength(3);
    expect(store.spent).toBeGreaterThan(40);
    expect(store.spent).toBeLessThanOrEqual(100);
  });

  test("a question is a comment, and only a reply by someone with write access answers it", async () => {
    const { store, out, run } = await setUp();
    const [root, task] = addProject(store, "task");
    const agent = `cat > "$OUT/prompt"; if grep -q Hazel "$OUT/prompt"; then ${WORK}; else coppice ask "$COPPICE_TASK_ID" "Which tree, @everyone?"; fi`;
    await run(root, "--exec", agent);
    expect(task.comments[0].body).toMatch(/^\*\*A question\*\*.*\n\n```\nWhich tree, @everyone\?\n```$/);

    store.comment(task, "Knotweed", { login: "guest" });
    expect(await run(root, "--exec", agent)).toMatchObject({ attempts: 0, needsYou: [{ reason: "question" }] });
    store.comment(task, "Hazel");
    expect((await run(root, "--exec", agent)).status).toBe(0);
    expect(out.read("prompt")).not.toContain("Knotweed");
  });

  test("one comment is kept up to date, the user's labels stay, and nothing is written twice", async () => {
    const { store, open } = await setUp();
    const task = store.add({ title: "task", labels: ["bug"] });
    store.comment(task, "A remark.");
    const tracker = await open(task);
    await tracker.setTaskStatus(task.ref, "in_progress");
    store.inject(() => task.labels.push(store.label("added meanwhile")), { when: isWrite });
    await tracker.setTaskStatus(task.ref, "failed", "The check failed.");
    expect(labelsOf(task)).toEqual(["bug", "added meanwhile", "coppice:failed"]);
    await tracker.setTaskStatus(task.ref, "open");

    const finish = async () => {
      await tracker.setTaskData(task.ref, { commit: "abc" });
      await tracker.setTaskStatus(task.ref, "done", "Landed.");
      return store.writes.length;
    };
    expect(await finish()).toBe(await finish());
    expect(labelsOf(task)).toEqual(["bug", "added meanwhile"]);
    expect(task.comments).toMatchObject([{ body: "A remark." }, { body: expect.stringMatching(/done\n.*Landed\./) }]);
  });

  test("a project that gained a child since the last poll shows it at once, and closes after it", async () => {
    const { store, open } = await setUp({ poll: "1h" });
    const [root, task] = addProject(store, "task");
    const tracker = await open(root);
    await tracker.getTaskTree(root.ref);
    await tracker.setTaskStatus(task.ref, "done");
    const late = store.add({ title: "late", parent: root });

    await tracker.setTaskStatus(root.ref, "done");
    expect([store.statusOf(root), (await graphOf(tracker, root)).nodes.has(late.ref)]).toEqual(["open", true]);

    await tracker.setTaskStatus(late.ref, "done");
    expect(store.statusOf(root)).toBe("done");
  });

  test("any clone can tell that work awaits a verdict, until its status is next set", async () => {
    const { store, open } = await setUp();
    const task = store.add({ title: "task" });
    const tracker = await open(task);
    const awaits = async () => (await (await open(task)).getTask(task.ref)).awaitsVerdict;
    await tracker.setTaskStatus(task.ref, "review", "Its work waits for a person, says its agent.");
    expect(await awaits()).toBe(false);
    await tracker.holdForVerdict(task.ref, "In any words.");
    await tracker.setTaskData(task.ref, { costUsd: "1" });
    expect(await awaits()).toBe(true);
    await tracker.setTaskStatus(task.ref, "review", "Landed.");
    expect(await awaits()).toBe(false);
  });

  test("a task says when it was last reopened, however long its history", async () => {
    const { store, open } = await setUp();
    const task = store.add({ title: "task" });
    store.pageSize = 2;
    const tracker = await open(task);
    const after = async (...statuses) => {
      for (const status of statuses) await tracker.setTaskStatus(task.ref, status);
      return (await tracker.getTask(task.ref)).reopenedAt;
    };
    expect(await after("review", "open", "done")).toBeUndefined();
    const first = await after("open");
    expect(await after("review", "open")).toBe(first);
    expect(Date.parse(await after("done", "open"))).toBeGreaterThan(Date.parse(first));
  });

  test("a teammate's report is no note for the agent", async () => {
    const { store, open } = await setUp();
    const [theirs, task] = [store.add({ title: "theirs" }), store.add({ title: "task" })];
    const tracker = await open(task);
    await tracker.setTaskStatus(theirs.ref, "failed", "It broke.");
    store.comment(task, theirs.comments[0].body);

    await tracker.setTaskStatus(task.ref, "done", "It works.");

    expect(await tracker.getTask(task.ref)).toMatchObject({ notes: [], resolution: "It works." });
  });

  test("what is under a cancelled issue is shown, but not run", async () => {
    const { store, open } = await setUp();
    const { root, section, first, third } = addPlan(store);
    store.cancel(section);
    const { nodes } = await graphOf(await open(root), root);
    expect([first, third].map(({ ref }) => nodes.get(ref).task.external)).toEqual([true, false]);
  });

  test("a run gets through 502s, dropped connections, lost answers and throttling, and writes nothing twice", async () => {
    const { store, repo, run, ran } = await setUp();
    const plan = addPlan(store);
    const tried = new Set();
    // The first try at every write is carried out, but its answer never comes.
    const isFirstTry = ({ isWrite, variables }) => isWrite && tried.size < tried.add(JSON.stringify(variables)).size;
    store.inject("lose", { when: isFirstTry, times: Infinity });
    store.inject("throttle", { when: () => store.requests.length > 20 });
    for (const [fault, every] of Object.entries({ 502: 11, drop: 17, cut: 23 })) {
      store.inject(fault, { when: () => store.requests.length % every === 0, times: Infinity });
    }

    expect(await run(plan.root)).toMatchObject({ status: 0, attempts: 3 });

    expect(ran()).toEqual(["first", "second", "third"]);
    expect(landedIds(repo)).toEqual(refs(plan.first, plan.second, plan.third));
    for (const issue of Object.values(plan)) {
      expect([store.statusOf(issue), labelsOf(issue), issue.comments.length]).toEqual(["done", [], 1]);
    }
    expect(store.impatient).toBe(0);
  });

  test.each(["the same run", "the next run"])(
    "a write that fails after landing is made by %s, and the task is not run again",
    async (who) => {
      const { store, repo, start, run, ran } = await setUp({ landingWait: who === "the same run" ? "1m" : "1ms" });
      const [root, task] = addProject(store, "task");
      const recover = store.inject("502", { when: () => landedIds(repo).length > 0, times: Infinity });
      const { printed, ended } = start(root);
      await printed(/has not heard about/);
      if (who === "the next run") {
        expect(summaryOf(await ended).unfinished).toMatchObject([{ reason: expect.stringContaining("yet to hear") }]);
      }
      expect(store.statusOf(task)).toBe("open");

      recover();

      expect((who === "the same run" ? summaryOf(await ended) : await run(root)).status).toBe(0);
      expect([ran(), landedIds(repo)]).toEqual([["task"], [task.ref]]);
      expect([root, task].map(store.statusOf)).toEqual(["done", "done"]);
    },
  );

  test.each(["a kill", "an outage"])("a run that %s ends is carried on by the next, with its work", async (cause) => {
    const { store, repo, start, run } = await setUp();
    const [root, task] = addProject(store, "task");
    const stop = gate();
    const { child, ended } = start(root, "--exec", `echo kept > begun; ${stop.wait}`);
    const goOn = await stop.reached();
    const recover = store.inject("drop", { times: Infinity });
    if (cause === "a kill") child.kill("SIGKILL");
    else goOn();
    const { stderr } = await ended;
    if (cause === "an outage") expect(stderr).toMatch(/"unavailable".*Cannot reach/);
    expect([landedIds(repo), labelsOf(task)]).toEqual([[], ["coppice:in-progress"]]);

    recover();

    expect((await run(root)).status).toBe(0);
    expect([landedIds(repo), labelsOf(task), repo.read("begun")]).toEqual([[task.ref], [], "kept\n"]);
  });

  test("a bad token, a missing permission, an unknown issue and an outage each say so, without the token", async () => {
    const { store, repo, json, out } = await setUp();
    const task = store.add({ title: "task" });
    const failure = async (...args) => {
      const { error } = await json(...args);
      expect(error.message).not.toContain(repo.env[tokenVariable].trim());
      return `${error.code}: ${error.message}`;
    };
    const list = (ref = task.ref) => failure("list", "--from", ref);

    expect(await list(`${task.ref}9`)).toMatch(/^not_found: \w+ has no issue \S+19 that this token can read/);
    store.canWrite = false;
    expect(await failure("run", "--from", task.ref, "--exec", WORK)).toMatch(
      /^unauthorised: (?!.*HTTP 200).*read and write access/,
    );
    expect(() => out.read("ran")).toThrow("ENOENT");
    repo.env[tokenVariable] = "wrong-token\n";
    expect(await list()).toMatch(new RegExp(`^unauthorised: .*from ${tokenVariable} is wrong or has expired`));
    repo.env[tokenVariable] = "two\nlines";
    expect(await list()).toMatch(/^unauthorised: .*characters that no token has/);
    repo.env[tokenVariable] = store.token;
    store.inject("502", { times: Infinity });
    expect(await list()).toMatch(/^unavailable: .*HTTP 502.*Try again later/);
  });

  test("an issue's text is never run, and neither the agent nor the check is given the token", async () => {
    const { store, repo, out, run } = await setUp();
    const task = store.add({ title: '$(touch "$OUT/title")', description: '`touch "$OUT/description"`' });

    const summary = await run(task, "--exec", 'env > "$OUT/agent"; cat > prompt', "--verify", 'env > "$OUT/check"');

    expect(summary.status).toBe(0);
    expect(repo.git("log", "-1", "--format=%s")).toBe(task.title);
    expect(repo.read("prompt")).toContain(task.description);
    for (const name of ["title", "description"]) expect(() => out.read(name)).toThrow("ENOENT");
    expect(out.read("agent") + out.read("check") + JSON.stringify(summary)).not.toContain(store.token);
  });
}
