import { expect, test } from "vitest";
import { landedIds } from "../run.ts";
import { EAGER, refs } from "./backlogs.ts";

const areaOf = ({ ref }) => ({ ref: ref.replace(/[#-]\d+$/, "") });

/** A hosted tracker's issues, chosen by label and not by a root. */
export function labelsContract(setUp) {
  test("a label gives its issues with their trees, and nothing else is run", async () => {
    const { store, repo, run, json } = await setUp();
    const labels = ["agent"];
    const [unlabelled, dropped] = ["unlabelled", "dropped"].map((title) => store.add({ title }));
    const project = store.add({ title: "project", labels });
    const first = store.add({ title: "first", parent: project });
    const second = store.add({ title: "second", parent: project, after: [first], labels });
    const waiting = store.add({ title: "waiting", after: [unlabelled], labels });
    store.add({ title: "under dropped", parent: dropped, labels });
    store.cancel(dropped);
    store.close(store.add({ title: "closed", labels }));
    store.pageSize = 2;
    const area = areaOf(project);
    const idsIn = async (command) => (await json(command, "--from", area.ref, "--label", "Agent")).map(({ id }) => id);

    expect((await idsIn("list")).sort()).toEqual(refs(project, first, second, waiting).sort());
    expect(await idsIn("ready")).toEqual(refs(first));
    expect(await json("why", waiting.ref.match(/\d+$/)[0], "--from", area.ref)).toMatchObject({ id: waiting.ref });
    expect(await run(area, "--label", "agent")).toMatchObject({ status: 1 });
    expect(landedIds(repo)).toEqual(refs(first, second));
    expect([project, unlabelled].map((issue) => store.statusOf(issue))).toEqual(["done", "open"]);
  });

  test("with nothing labelled a run succeeds, and one that watches takes issues as they are labelled", async () => {
    const { store, repo, run, start, json } = await setUp(EAGER);
    const old = store.add({ title: "old", labels: ["agent"] });
    store.close(old);
    const area = areaOf(old);
    expect(await run(area, "--label", "agent")).toMatchObject({ status: 0, landed: [] });
    expect((await json("list", "--from", area.ref, "--label", "agnet")).error.message).toContain('no label "agnet"');
    expect((await json("list", "--from", `${area.ref}x`, "--label", "agent")).error.code).toBe("not_found");
    expect((await json("list", "--from", area.ref)).error.message).toContain("--label");

    const watching = start(area, "--label", "agent", "--watch");
    const foreign = store.add({ title: "foreign", labels: ["agent"], by: "guest" });
    await watching.printed(`${foreign.ref} has text by`);
    const late = store.add({ title: "late", labels: ["agent"] });
    await expect.poll(() => store.statusOf(late), { timeout: 60_000 }).toBe("done");
    watching.child.kill("SIGINT");
    await watching.ended;
    expect(landedIds(repo)).toEqual(refs(late));
  });
}
