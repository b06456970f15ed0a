import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "../support/repo.ts";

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

describe.each(CHECKLISTS)("$name", ({ expected, path }) => {
  test("matches its counts and titles, and a second import changes nothing", () => {
    const repo = project();
    const report = repo.json("import", path, "--parallel");
    const all = repo.json("list", "--all");
    const items = all.filter((task) => task.source.id !== undefined);
    const ids = new Set(items.map((task) => task.id));
    const dropped = (type) => report.dropped.filter((link) => link.type === type).length;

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

    expect(repo.json("import", path, "--parallel")).toMatchObject({ added: 0, updated: 0, unchanged: expected.tasks });
    expect(repo.json("list", "--all")).toEqual(all);
  });
});

test.each(CHECKLISTS.filter(({ expected }) => expected.section_dependencies))(
  "$name: the stated rules become dependencies between sections",
  ({ expected, path }) => {
    const repo = project();
    repo.json("import", path, "--parallel");
    const all = repo.json("list", "--all");
    const names = new Map(all.map(({ id, source }) => [id, source.id ?? source.group]));
    const waiting = all.filter((task) => task.dependsOn.length > 0);
    const found = waiting.map((task) => [names.get(task.id), task.dependsOn.map((id) => names.get(id)).sort()]);
    expect(Object.fromEntries(found)).toEqual(expected.section_dependencies);
  },
);
