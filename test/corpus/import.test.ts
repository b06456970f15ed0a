import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { everyTask } from "../../src/tracking/tasks/read.ts";
import { importer } from "../support/import.ts";
import { project, Repo, scratch } from "../support/repo.ts";

const CORPUS = join(import.meta.dirname, "../../../shared/corpus");

function samplesOf(...formats) {
  return formats.flatMap((format) =>
    readdirSync(join(CORPUS, format)).map((name) => {
      const expected = JSON.parse(readFileSync(join(CORPUS, format, name, "expected.json"), "utf8"));
      return { name: `${format}/${name}`, expected, path: join(CORPUS, format, name, expected.path) };
    }),
  );
}

const CHECKLISTS = samplesOf("openspec", "speckit");

const SAMPLES = [...CHECKLISTS, ...samplesOf("beads", "backlog", "taskmaster", "tk", "octopoid")];

describe.each(SAMPLES)("$name", ({ expected, path }) => {
  test("matches its counts and titles, and a second import changes nothing", async () => {
    const { workspace, load } = await importer();
    const report = load({}, { path, parallel: true });
    const all = everyTask(workspace);
    const items = all.filter((task) => task.source.id !== undefined);
    const ids = new Set(items.map((task) => task.id));
    // expected.json counts the links between items that exist, and lists the dangling ones among its quirks.
    const [dangling, others] = [true, false].map((lost) =>
      report.dropped.filter(({ reason }) => (reason === "dangling") === lost),
    );
    const dropped = (type) => others.filter((link) => link.type === type).length;
    const quirks = expected.quirks.map((quirk) => Number(/^dangling \w+: (\d+)/.exec(quirk)?.[1] ?? 0));
    expect(dangling).toHaveLength(quirks.reduce((sum, count) => sum + count, 0));

    expect({
      format: report.format,
      tasks: items.length,
      done: items.filter((task) => task.status === "done").length,
      dependencies: items.flatMap((task) => task.dependsOn).filter((id) => ids.has(id)).length + dropped("dependsOn"),
      parents: items.filter((task) => ids.has(task.parent)).length + dropped("parent"),
    }).toEqual({
      format: expected.format,
      tasks: expected.tasks,
      done: expected.done,
      dependencies: expected.dependencies,
      parents: expected.parents,
    });
    expect(items.map((task) => task.title)).toEqual(expect.arrayContaining(expected.titles));

    expect(load({}, { path, parallel: true })).toMatchObject({
      added: 0,
      updated: 0,
      unchanged: expected.tasks,
    });
    expect(everyTask(workspace)).toEqual(all);
  });
});

test.each(CHECKLISTS.filter(({ expected }) => expected.section_dependencies))(
  "$name: the stated rules become dependencies between sections",
  async ({ expected, path }) => {
    const { workspace, load } = await importer();
    load({}, { path, parallel: true });
    const all = everyTask(workspace);
    const names = new Map(all.map(({ id, source }) => [id, source.id ?? source.group]));
    const waiting = all.filter((task) => task.dependsOn.length > 0);
    const found = waiting.map((task) => [names.get(task.id), task.dependsOn.map((id) => names.get(id)).sort()]);
    expect(Object.fromEntries(found)).toEqual(expected.section_dependencies);
  },
);

test("tk/codereviewbuddy: what is ready is what tk says is ready", () => {
  const { path, expected } = samplesOf("tk").find(({ name }) => name.endsWith("codereviewbuddy"));
  const repo = project();
  repo.json("import", path);
  expect(
    repo
      .json("ready")
      .map(({ source }) => source.id)
      .sort(),
  ).toEqual(expected.ready.toSorted());
});

test("every sample fits in one project, and its export comes back the same in another", async () => {
  const [{ repo: first, load }, second] = [await importer(), project()];
  for (const { path, expected } of SAMPLES) expect(load({}, { path }).added).toBe(expected.tasks);
  const exported = first.run("export").stdout;
  second.write("all.jsonl", exported);
  expect(second.json("import", "all.jsonl")).toMatchObject({ dropped: [], remarks: [] });
  expect(second.run("export").stdout).toBe(exported);

  // A clone has only the task files to go by.
  second.commit();
  const clone = new Repo(scratch());
  clone.git("clone", second.dir, ".");
  const content = ({ id, title, description, kind, labels, parent, dependsOn, source, fields, createdAt }) => [
    id,
    { title, description, kind, labels, parent, dependsOn, source, fields, createdAt },
  ];
  const contents = (repo) => Object.fromEntries(repo.json("export").map(content));
  expect(contents(clone)).toEqual(contents(first));
});
