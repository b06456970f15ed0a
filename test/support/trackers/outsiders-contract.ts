import { expect, test } from "vitest";
import { gate, landedIds, summaryOf } from "../run.ts";
import { addProject, refs, WORK } from "./backlogs.ts";

const PLANTED = "Planted words";
/** An agent that keeps all that it is told in `$OUT/told`. */
const LISTEN = `{ cat; env; } >> "$OUT/told"; ${WORK}`;

/** How a hosted tracker treats text by those without write access. In both fakes, `guest` is one of them. */
export function outsidersContract(setUp) {
  const allow = async ({ json }, { ref }) => json("allow", ref, "--text", (await json("allow", ref)).digest);

  test("an issue is withheld whoever outside wrote, edited or retitled it", async () => {
    const { store, open, json } = await setUp();
    const [root, ours, retitledBack] = addProject(store, "ours", "back");
    store.rewrite(retitledBack, { title: PLANTED }, "guest");
    store.rewrite(retitledBack, { title: "back" }, "maintainer");
    const add = (fields = {}) => store.add({ title: "task", parent: root, ...fields });
    const theirs = ["guest", "helper[bot]", null].flatMap((by) => [
      add({ title: PLANTED, description: PLANTED, by }),
      store.rewrite(add(), { description: PLANTED }, by),
      store.rewrite(add(), { title: PLANTED }, by),
      store.rewrite(add({ by }), { description: `${PLANTED}, tidied` }, "maintainer"),
    ]);
    const tracker = await open(root);

    const { tasks } = await tracker.getTaskTree(root.ref);

    expect(tasks.filter(({ withheld }) => withheld).map(({ id }) => id)).toEqual(refs(...theirs));
    for (const { ref } of theirs) expect(JSON.stringify(await tracker.getTask(ref))).not.toContain(PLANTED);
    expect((await json("ready", "--from", root.ref)).map(({ id }) => id)).toEqual(refs(ours, retitledBack));
    expect(await json("list", "--from", theirs[0].ref)).toMatchObject([{ title: PLANTED }]);
  });

  test("a run leaves such an issue and all under it, names the command that allows it, and then runs them", async () => {
    const backlog = await setUp();
    const { store, repo, out, run, command } = backlog;
    const [root, ours] = addProject(store, "ours");
    const section = store.add({ title: "Section", description: `${PLANTED}\u200b`, parent: root, by: "guest" });
    const child = store.add({ title: "child", parent: section });
    const next = `"coppice allow ${/#/.test(section.ref) ? `'${section.ref}'` : section.ref}"`;

    expect((await command("run", "--from", root.ref, "--dry-run")).stdout).toContain(next);
    const summary = await run(root, "--exec", LISTEN);

    expect(summary).toMatchObject({
      status: 1,
      unfinished: [{ id: child.ref, reason: expect.stringContaining(next) }],
    });
    expect(summary.stderr).toContain(`${section.ref} has text by guest`);
    expect([landedIds(repo), out.read("told").includes(PLANTED)]).toEqual([refs(ours), false]);

    const { stdout } = await command("allow", section.ref);
    expect([stdout.includes(`│ ${PLANTED}<U+200B>`), section.comments]).toEqual([true, []]);
    await command("allow", section.ref, "--text", /--text (\w+)\n$/.exec(stdout)[1]);

    expect((await run(root, "--exec", LISTEN)).status).toBe(0);
    expect(out.read("told")).toContain(PLANTED);
  });

  test("a finished blocker's title and outsiders' comments are kept from the prompt, and hold nothing up", async () => {
    const { store, out, run } = await setUp();
    const task = store.add({ title: "task", after: [store.close(store.add({ title: PLANTED, by: "guest" }))] });
    for (const login of ["guest", "helper[bot]", null]) store.comment(task, PLANTED, { login });
    store.comment(task, "Mind the cache.");

    expect((await run(task, "--exec", LISTEN)).status).toBe(0);

    expect(out.read("told")).toMatch(/Mind the cache.*Already done/s);
    expect(out.read("told")).not.toContain(PLANTED);
  });

  test("only a person with write access allows an issue, and only as they read it", async () => {
    const backlog = await setUp();
    const { store, json, open } = backlog;
    const [task, twin] = [1, 2].map(() => store.add({ title: "task", description: "- [ ] Harmless", by: "guest" }));
    const isHeld = async (issue) => (await (await open(issue)).getTask(issue.ref)).status === "blocked";
    const { digest } = await json("allow", task.ref);

    store.rewrite(task, { description: PLANTED }, "guest");
    expect((await json("allow", task.ref, "--text", digest)).error.code).toBe("stale");
    store.rewrite(task, { description: "- [x] Harmless" }, "guest");
    expect(await json("allow", task.ref, "--text", digest)).toMatchObject({ outsiders: [] });
    expect(await (await open(task)).getTask(task.ref)).toMatchObject({ status: "open", notes: [] });

    const [{ body }] = task.comments;
    store.comment(twin, body);
    store.comment(twin, body.replace(digest, (await json("allow", twin.ref)).digest), { login: "guest" });
    expect(await isHeld(twin)).toBe(true);
    store.rewrite(task, { title: PLANTED }, "guest");
    expect(await isHeld(task)).toBe(true);
    store.demote("viewer");
    expect((await allow(backlog, task)).error.code).toBe("refused");
  });

  test("an outside edit stops an allowed issue that is under way, and one that the tree still shows as ready", async () => {
    const backlog = await setUp({ poll: "1h" });
    const { store, repo, out, start } = backlog;
    const root = store.add({ title: "Root" });
    const tasks = ["first", "second"].map((title) => store.add({ title, parent: root, by: "guest" }));
    for (const task of tasks) await allow(backlog, task);
    const turn = gate();
    const { ended } = start(root, "--jobs", "1", "--exec", `${LISTEN}; ${turn.wait}`);
    const goOn = await turn.reached();

    for (const task of tasks) store.rewrite(task, { description: PLANTED }, "guest");
    goOn();

    const held = { reason: expect.stringContaining("coppice allow") };
    expect(summaryOf(await ended)).toMatchObject({ status: 1, attempts: 1, unfinished: [held, held] });
    expect([landedIds(repo), out.read("told").includes(PLANTED)]).toEqual([[], false]);
  });

  test("an agent cannot allow an issue", async () => {
    const { store, out, run, json } = await setUp();
    const [task, theirs] = [store.add({ title: "task" }), store.add({ title: "theirs", by: "guest" })];
    const { digest } = await json("allow", theirs.ref);

    await run(task, "--exec", `coppice allow '${theirs.ref}' --text ${digest} 2> "$OUT/said"; ${WORK}`);

    expect([out.read("said"), theirs.comments]).toEqual([expect.stringContaining("An agent in a run cannot"), []]);
  });
}
