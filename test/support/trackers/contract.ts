import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildGraph } from "../../../src/model/graph/graph.ts";
import { nextAvailable } from "../../../src/model/graph/readiness.ts";
import { STATUSES } from "../../../src/model/task.ts";
import { gate, landedIds, summaryOf } from "../run.ts";
import { scriptedAgent } from "../scripted-agent.ts";
import { ids } from "../workspace.ts";
import { addPlan, addProject, EAGER, refs, WORK } from "./backlogs.ts";

const AWKWARD = 'It costs $15 & $& more.\n\n---\nstatus: closed\n```\n@everyone "fixes #1" 完了 🌳';

export async function graphOf(tracker, { ref }) {
  return buildGraph(await tracker.getTaskTree(ref));
}

/** What every tracker must do. `setUp` gives a backlog from `backlogs.ts`. */
export function trackerContract(setUp) {
  test("a tree is the root, its descendants at every depth and their blockers, and nothing else", async () => {
    const { store, open } = await setUp();
    const { root, section, first, second, third } = addPlan(store);
    store.add({ title: "unrelated", after: [first] });
    const outside = store.add({ title: "outside", after: [store.add({ title: "further out" })] });
    const deep = store.add({ title: "deep", parent: store.add({ title: "Part", parent: section }), after: [outside] });

    const { root: top, nodes } = await graphOf(await open(root), root);

    expect(top).toBe(root.ref);
    const titles = (isExternal) =>
      [...nodes.values()].flatMap(({ task }) => (task.external === isExternal ? task.title : [])).sort();
    expect(titles(false)).toEqual(["Part", "Plan", "Section", "deep", "first", "second", "third"]);
    expect(titles(true)).toEqual(["outside"]);
    expect(nodes.get(deep.ref)).toMatchObject({ depth: 3, dependencies: [outside.ref] });
    expect(nodes.get(second.ref)).toMatchObject({ parent: section.ref, dependencies: [first.ref] });
    expect(nodes.get(first.ref)).toMatchObject({ dependencies: [], task: { kind: "task", priority: 2 } });
    expect(nodes.get(third.ref).dependencies).toEqual([section.ref]);
    expect(nodes.get(section.ref).task.kind).toBe("project");
  });

  test("a blocker outside the tree, even one of an ancestor of the root, holds work up and is never offered", async () => {
    const { store, open } = await setUp();
    const [near, far] = [store.add({ title: "near" }), store.add({ title: "far" })];
    const above = store.add({ title: "Above", kind: "project", after: [far] });
    const root = store.add({ title: "Root", kind: "project", parent: above });
    const free = store.add({ title: "free", parent: root });
    const held = store.add({ title: "held", parent: root, after: [near] });
    const ready = async () => ids(nextAvailable(await graphOf(await open(root), root))).sort();

    expect(await ready()).toEqual([]);
    store.close(far);
    expect(await ready()).toEqual(refs(free));
    store.cancel(near);
    expect(await ready()).toEqual(refs(free, held).sort());
  });

  test("a question blocks its task, and the answer and later notes are in the next prompt", async () => {
    const { store, out, run, json } = await setUp();
    const [root, task] = addProject(store, "task");
    const agent = `cat > "$OUT/prompt"; if grep -q "Answer\\|Note" "$OUT/prompt"; then ${WORK}; else coppice ask "$COPPICE_TASK_ID" "Which tree?" --option Ash --option Hazel; fi`;

    expect((await run(root, "--exec", agent)).needsYou).toMatchObject([
      { id: task.ref, reason: "question", options: ["Ash", "Hazel"] },
    ]);
    await json("answer", task.ref, "2");
    expect((await json("report")).needsYou).toEqual([]);
    await json("tell", task.ref, "Stake it\n---\nstatus: closed");

    expect((await run(root, "--exec", agent)).status).toBe(0);
    expect(out.read("prompt")).toMatch(/Question from [^\n]*Which tree\?[\s\S]*from [^\n]*Hazel[\s\S]*Stake it/);
  });

  test("several roots run together, and their tasks can be taken, landed by hand and undone", async () => {
    const { store, repo, out, run, json } = await setUp();
    repo.env.XDG_DATA_HOME = out.path("data");
    const [first, second, other] = ["first", "second", "other"].map((title) => store.add({ title }));

    expect((await run(first, first.ref, second.ref, "--exec", WORK)).landed).toHaveLength(2);
    writeFileSync(join((await json("take", other.ref)).path, "mine.txt"), "mine");
    expect((await json("land", other.ref)).task.status).toBe("done");
    expect((await json("undo", other.ref, "-m", "Wrong")).task.status).toBe("open");
    expect(repo.git("log", "-2", "--format=%s").split("\n")).toEqual(['Revert "other"', "other"]);
  });

  test("a level longer than any page is read whole", async () => {
    const { store, open } = await setUp();
    const [root, ...tasks] = addProject(store, ...Array.from({ length: 130 }, (_, index) => `task ${index}`));
    const last = store.add({ title: "last", parent: root, after: tasks });

    const { nodes } = await graphOf(await open(root), root);

    expect(nodes.get(root.ref).children).toHaveLength(131);
    expect(nodes.get(last.ref).dependencies.toSorted()).toEqual(refs(...tasks).sort());
  });

  test.each(STATUSES.filter((status) => status !== "open"))(
    "the status %s survives a restart, can be set twice, and can be left",
    async (status) => {
      const { store, open } = await setUp();
      const [root, task] = addProject(store, "task", "other");
      const tracker = await open(root);
      const seenBy = async (reader) => [
        (await graphOf(reader, root)).nodes.get(task.ref).task.status,
        (await reader.getTask(task.ref)).status,
      ];
      expect(await seenBy(tracker)).toEqual(["open", "open"]);

      await tracker.setTaskStatus(task.ref, status, "Because.");
      await tracker.setTaskStatus(task.ref, status, "Because.");
      expect(await seenBy(tracker)).toEqual([status, status]);
      expect(await seenBy(await open(root))).toEqual([status, status]);

      await tracker.setTaskStatus(task.ref, "open");
      expect(await seenBy(await open(root))).toEqual(["open", "open"]);
    },
  );

  test("text is kept as text, and never read as a status", async () => {
    const { store, open } = await setUp();
    const task = store.add({ title: "Pay $& for `it`: 完了", description: AWKWARD });
    await (await open(task)).setTaskStatus(task.ref, "blocked", AWKWARD);

    expect(await (await open(task)).getTask(task.ref)).toMatchObject({
      ...{ id: task.ref, title: "Pay $& for `it`: 完了", status: "blocked" },
      ...{ description: AWKWARD, resolution: AWKWARD, notes: [] },
    });
    expect(store.statusOf(task)).toBe("open");
  });

  test("data is merged, is the same when set twice, and outlasts changes of status", async () => {
    const { store, open } = await setUp();
    const task = store.add({ title: "task" });
    const tracker = await open(task);
    await tracker.setTaskData(task.ref, { commit: "0123", checked: "false" });
    await tracker.setTaskData(task.ref, { checked: "true", "odd: key": AWKWARD });
    const before = await tracker.getTask(task.ref);
    await tracker.setTaskData(task.ref, { checked: "true" });
    expect(await tracker.getTask(task.ref)).toEqual(before);

    await tracker.setTaskStatus(task.ref, "done", "Finished.");
    const { data } = await (await open(task)).getTask(task.ref);
    expect(data).toEqual({ commit: "0123", checked: "true", "odd: key": AWKWARD });
  });

  test("a task is read afresh, and one that a person has ended cannot be claimed", async () => {
    const { store, open } = await setUp();
    const [root, task] = addProject(store, "task", "other");
    const tracker = await open(root);
    await tracker.getTaskTree(root.ref);
    store.edit(task, { title: "renamed" });
    store.close(task);

    await expect(tracker.setTaskStatus(task.ref, "in_progress")).rejects.toMatchObject({ code: "invalid_transition" });
    expect(await tracker.getTask(task.ref)).toMatchObject({ title: "renamed", status: "done" });
  });

  test("a task that has just gained a child is not closed", async () => {
    const { store, open } = await setUp();
    const task = store.add({ title: "task" });
    const tracker = await open(task);
    await tracker.setTaskStatus(task.ref, "review");
    store.add({ title: "child", parent: task });

    await tracker.setTaskStatus(task.ref, "done");

    expect((await tracker.getTask(task.ref)).status).toBe("open");
  });

  test("each operation says not_found of a task that does not exist", async () => {
    const { store, open } = await setUp();
    const task = store.add({ title: "task" });
    const tracker = await open(task);
    const id = `${task.ref}9`;
    for (const call of [
      () => tracker.getTaskTree(id),
      () => tracker.getTask(id),
      () => tracker.setTaskStatus(id, "done"),
      () => tracker.setTaskData(id, { a: "b" }),
    ]) {
      await expect(call()).rejects.toMatchObject({ code: "not_found" });
    }
  });

  test("a run lands each task once and in order, reports back, and closes the projects", async () => {
    const { store, repo, out, run, open } = await setUp();
    const plan = addPlan(store);
    const { root, first, second, third } = plan;
    const unrelated = store.add({ title: "unrelated" });
    const agent = `cat > "$OUT/$COPPICE_TASK_TITLE"; ${WORK}; coppice done "$COPPICE_TASK_ID" -m "Wrote it."`;

    expect(await run(root, "--exec", agent, "--verify", "true", "-j", "3")).toMatchObject({ status: 0, attempts: 3 });

    expect(landedIds(repo)).toEqual(refs(first, second, third));
    expect(Object.values(plan).map(store.statusOf)).toEqual(Array(5).fill("done"));
    expect(store.statusOf(unrelated)).toBe("open");
    expect(out.read("first")).toMatch(/Start here\.[\s\S]*The whole plan\./);
    expect(await (await open(root)).getTask(third.ref)).toMatchObject({
      resolution: "Wrote it.",
      data: { commit: repo.git("rev-parse", "main"), branch: "main", checked: "true" },
    });
    expect(await run(root)).toMatchObject({ status: 0, attempts: 0 });
  });

  test("the tracker hears how an attempt ended and what its agent meant to say, but no output or secret", async () => {
    const { store, repo, run, open } = await setUp();
    const [root, ...tasks] = addProject(store, "fails", "blocks");
    repo.env.SERVICE_TOKEN = "from-the-environment";
    const block = 'coppice block "$COPPICE_TASK_ID" -m "Refused: from-the-environment"';
    const agent = `echo printed; [ "$COPPICE_TASK_TITLE" = fails ] && exit 1; ${block}`;

    await run(root, "--exec", agent, "--retries", "0");

    const tracker = await open(root);
    const told = await Promise.all(tasks.map(async ({ ref }) => (await tracker.getTask(ref)).resolution));
    expect(told).toEqual(["Gave up after 1 attempt.\nThe agent's turn failed.", "Refused: [removed]"]);
  });

  test("an agent completes its task with complete_task, which needs no id", async () => {
    const { store, configure, command, open } = await setUp();
    const [root, task] = addProject(store, "needless");
    const turns = [
      { when: "# Review", steps: [{ call: "review_task", args: { verdict: "accept" } }] },
      { steps: [{ call: "complete_task", args: { resolution: "It is so already." } }] },
    ];
    configure({ agents: { worker: scriptedAgent({ turns }) } });
    const source = root.ref.includes(":") ? ["--from", root.ref] : [root.ref];

    expect(await command("run", ...source, "--agent", "worker", "--verify", "true")).toMatchObject({ status: 0 });

    expect(await (await open(root)).getTask(task.ref)).toMatchObject({
      status: "done",
      resolution: "It is so already.",
    });
  });

  test("a run takes a task that is added meanwhile, and gives up one that is ended", async () => {
    const { store, repo, start } = await setUp(EAGER);
    const [root, slow] = addProject(store, "slow");
    const stop = gate();
    const { ended, printed } = start(
      root,
      "-j",
      "2",
      "--exec",
      `[ "$COPPICE_TASK_TITLE" != slow ] || ${stop.wait}; ${WORK}`,
    );
    await stop.reached();

    const added = store.add({ title: "added", parent: root });
    await printed(/landed.*added/i);
    store.cancel(slow);

    expect(summaryOf(await ended).status).toBe(0);
    expect(landedIds(repo)).toEqual(refs(added));
    expect(store.statusOf(root)).toBe("done");
  });

  test("a task that fails stays failed, until it is reopened", async () => {
    const { store, run, json } = await setUp();
    const [root, task] = addProject(store, "task");
    const failed = { status: 1, unfinished: [{ id: task.ref, status: "failed" }] };

    expect(await run(root, "--verify", "false", "--retries", "0")).toMatchObject({ ...failed, attempts: 1 });
    expect(await run(root)).toMatchObject({ ...failed, attempts: 0 });

    expect(await json("reopen", task.ref)).toMatchObject({ id: task.ref, title: "task", status: "open" });
    expect(await run(root)).toMatchObject({ status: 0, attempts: 1 });
  });

  test("work that waits for a person is accepted with no run alive", async () => {
    const { store, repo, run, json } = await setUp();
    const [root, task] = addProject(store, "task");
    expect((await run(root, "--review=human")).unfinished).toMatchObject([{ id: task.ref, status: "review" }]);

    expect(await json("accept", task.ref)).toMatchObject({ id: task.ref, status: "done" });

    expect(landedIds(repo)).toEqual(refs(task));
    expect(store.statusOf(task)).toBe("done");
  });
}

/** For every tracker but Coppice's own. */
export function fromContract(setUp) {
  test("list, ready, tree, graph and why take --from", async () => {
    const { store, json, command } = await setUp();
    const { root, section, first, second, third } = addPlan(store);
    const outside = store.add({ title: "outside" });
    const held = store.add({ title: "held \u001b[2J", parent: root, after: [outside] });
    store.close(first);
    const from = (...args) => json(...args, "--from", root.ref);

    const [list, under, ready, tree, graph, why, text] = await Promise.all([
      from("list"),
      from("list", "--all", "--under", section.ref),
      from("ready"),
      from("tree"),
      from("graph"),
      from("why", third.ref),
      command("tree", "--from", root.ref),
    ]);

    expect(ids(list)).toEqual(refs(root, section, second, third, held));
    expect(ids(under)).toEqual(refs(first, second));
    expect(ready).toMatchObject([{ id: second.ref, parent: section.ref, dependsOn: [first.ref], status: "open" }]);
    expect(tree).toMatchObject([{ id: root.ref, progress: { finished: 1, total: 4 } }]);
    expect(tree[0].children.at(-1)).toMatchObject({ id: held.ref, waitsFor: [outside.ref] });
    expect(graph.criticalPath).toEqual(expect.arrayContaining(refs(second, third)));
    expect(why).toMatchObject({ ready: false, causes: [second.ref] });
    expect(text.stdout).toContain(`held   (after ${outside.ref})`);
  });
}
