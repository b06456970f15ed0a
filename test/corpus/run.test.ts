import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { landedIds, runJson, runProject, WRITE } from "../support/run.ts";

function sample(name) {
  const folder = join(import.meta.dirname, "../../../shared/corpus", name);
  const expected = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
  return { expected, text: readFileSync(join(folder, expected.path), "utf8") };
}

test("the 53-item OpenSpec plan lands each task once and in order, with independent sections at once", () => {
  const { expected, text } = sample("openspec/async-agents-absorb-features");
  const { repo, out } = runProject({}, { "tasks.md": text });
  repo.json("import", "tasks.md");
  const items = repo.json("list").filter(({ source }) => source.id);
  const numbered = (number) => items.find(({ source }) => source.id === number).id;
  // The first tasks of sections 2 and 6 each wait for the other to begin.
  execFileSync("mkfifo", [out.path("meet")]);
  const meet = `case $COPPICE_TASK_ID in ${numbered("2.1")}) cat "$OUT/meet";; ${numbered("6.1")}) : > "$OUT/meet";; esac`;

  const agent = `${meet}; ls > "$OUT/$COPPICE_TASK_ID"; ${WRITE}`;
  const summary = runJson(repo, "--exec", agent, "--verify", "true", "-j", "4", "--retries", "0", "--timeout", "1m");

  expect(summary).toMatchObject({ status: 0, attempts: 53 });
  expect(landedIds(repo).toSorted()).toEqual(items.map(({ id }) => id).toSorted());
  expect(repo.json("list")).toEqual([]);
  const sectionOf = ({ source }) => source.id.split(".")[0];
  for (const item of items) {
    const sections = expected.section_dependencies[sectionOf(item)] ?? [];
    const awaited = items.filter((other) => sections.includes(sectionOf(other)) || item.dependsOn.includes(other.id));
    expect(out.read(item.id).split("\n")).toEqual(expect.arrayContaining(awaited.map(({ id }) => `${id}.txt`)));
  }
});

test("a Spec Kit plan whose tests are written to fail first runs to the end only with --grouped", () => {
  const { expected, text } = sample("speckit/kusari-cli");
  const { repo } = runProject({}, { "tasks.md": text.replace(/^- \[.\]/gm, "- [ ]") });
  repo.json("import", "tasks.md");
  // Writing a test turns the check red, and the implementation after it turns it green again.
  const agent = `sed -n 's/^##* \\(.*\\) (\\(t-[0-9a-z]*\\))$/\\2 \\1/p' | while read -r id title; do
    touch $id; case $title in Write*tests*) touch red;; *) rm -f red;; esac
  done`;
  const flags = ["--exec", agent, "--verify", "test ! -e red", "--retries", "0"];

  const singly = runJson(repo, ...flags, "-j", "1");
  const failed = singly.unfinished.filter(({ status }) => status === "failed");
  expect(failed.map(({ title }) => title.split(" ")[0])).toEqual(["Write", "Write", "Write"]);

  repo.json("reopen", ...failed.map(({ id }) => id));
  const grouped = runJson(repo, ...flags, "--grouped");
  expect(grouped).toMatchObject({ status: 0, attempts: 7 });
  expect(new Set(landedIds(repo)).size).toBe(expected.tasks);
  expect(landedIds(repo)).toHaveLength(expected.tasks);
  expect(repo.json("list")).toEqual([]);
});
