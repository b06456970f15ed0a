import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { Database } from "../src/platform/store/database.ts";
import { MIGRATIONS } from "../src/platform/store/schema.ts";
import { project } from "./support/repo.ts";

const DATABASE = ".git/coppice/state.db";
const file = (id) => `.coppice/tasks/${id}.md`;
const summary = (findings) => findings.map(({ kind, id, fix }) => [kind, id, fix !== null]);

function inDatabase(repo, work) {
  const db = new Database(repo.path(DATABASE), MIGRATIONS);
  const result = work(db);
  db.close();
  return result;
}

test("doctor shows what it would fix, fixes only that, and deletes no link or state", () => {
  const repo = project();
  repo.git("checkout", "-b", "other");
  const elsewhere = repo.add("On another branch");
  repo.git("add", file(elsewhere));
  repo.git("commit", "-m", "Add a task");
  repo.git("checkout", "main");
  const [deleted, leased] = [repo.add("Deleted", "-d", "Kept text"), repo.add("Leased")];
  const text = repo.read(file(deleted));
  repo.json("claim", leased, "--lease", "1ms");
  rmSync(repo.path(file(deleted)));
  repo.write(file("broken"), "---\ntitle: [\n---\n");
  repo.write(file("knot"), "---\ntitle: Knot\ndependsOn: [knot, nowhere]\n---\n");
  repo.write(".coppice/tasks/.t-1.md.123.tmp", "Half");
  inDatabase(repo, (db) => db.run("INSERT INTO states VALUES ('stranger', 'open', NULL, NULL, NULL, 0)"));

  const expected = [
    ["missing_file", elsewhere, false],
    ["missing_file", deleted, true],
    ["orphan_file", null, true],
    ["broken_file", "broken", false],
    ["orphan_state", "stranger", false],
    ["dangling_link", "knot", false],
    ["cycle", "knot", false],
    ["stale_lease", leased, true],
  ];
  expect(repo.run("doctor").stdout).toContain("--fix would restore it");
  expect(existsSync(repo.path(file(deleted)))).toBe(false);
  expect(summary(repo.json("doctor", "--fix"))).toEqual(expected);
  expect(repo.read(file(deleted))).toBe(text);
  expect(summary(repo.json("doctor"))).toEqual(expected.filter(([, , fixable]) => !fixable));
});

test("doctor names each setting that is wrong or unknown, with its line", () => {
  const repo = project();
  repo.write(".coppice/config.yaml", "retries: many\nverfy: npm test\n");
  expect(repo.json("doctor")).toMatchObject([
    { kind: "bad_setting", message: expect.stringMatching(/config\.yaml:1.*retries/) },
    { kind: "bad_setting", message: expect.stringMatching(/config\.yaml:2.*verfy/) },
  ]);
});

test("a corrupt or lost database is rebuilt from the files and git, and the damaged one is kept", () => {
  const repo = project();
  const [synced, open] = [repo.add("Synced"), repo.add("Open")];
  repo.json("done", synced);
  repo.json("sync");
  repo.write(DATABASE, "Not a database, and long enough to be told from an empty one.".repeat(100));
  const damaged = repo.read(DATABASE);

  expect(repo.error("list")).toMatchObject({ code: "storage", message: expect.stringContaining("doctor") });
  expect(repo.json("doctor")).toMatchObject([{ kind: "damaged_database", fixed: false }]);
  expect(repo.json("doctor", "--fix")).toMatchObject([{ kind: "damaged_database", fixed: true }]);
  const kept = readdirSync(repo.path(".git/coppice")).find((name) => name.includes("damaged"));
  expect(repo.read(`.git/coppice/${kept}`)).toBe(damaged);
  expect(repo.json("list")).toMatchObject([{ id: open }]);

  rmSync(repo.path(".git/coppice"), { recursive: true });
  expect(repo.json("list")).toMatchObject([{ id: open }]);
});

test("state that was never synced survives damage to the index", () => {
  const repo = project();
  const id = repo.add("Task");
  repo.json("done", id, "-m", "Fixed");
  const before = repo.json("show", id);
  const page = inDatabase(repo, (db) => db.value("SELECT rootpage FROM sqlite_schema WHERE name = 'files'"));
  repo.write(DATABASE, readFileSync(repo.path(DATABASE)).fill(255, (page - 1) * 4096, page * 4096));
  expect(repo.json("doctor", "--fix")).toMatchObject([{ kind: "damaged_database" }]);
  expect(repo.json("show", id)).toEqual(before);
});

test("not even doctor touches a database from a newer version", () => {
  const repo = project();
  inDatabase(repo, (db) => db.exec("PRAGMA user_version = 999"));
  const before = readFileSync(repo.path(DATABASE));
  for (const command of [
    ["add", "Task"],
    ["doctor", "--fix"],
  ])
    expect(repo.error(...command).code).toBe("newer_version");
  expect(readFileSync(repo.path(DATABASE)).equals(before)).toBe(true);
});

test("archive moves only finished tasks, and they can still be found and reopened", () => {
  const repo = project();
  const finished = repo.add("Finished");
  const waiting = repo.add("Waiting", "--after", finished);
  const month = repo.json("done", finished).updatedAt.slice(0, 7);
  const archived = file(`archive/${month}/${finished}`);
  expect(repo.json("archive", "--older-than", "1d")).toEqual([]);
  expect(repo.json("archive", "--dry-run")).toMatchObject([{ file: archived }]);
  expect(existsSync(repo.path(archived))).toBe(false);

  repo.json("archive");
  expect(readdirSync(repo.path(".coppice/tasks")).sort()).toEqual(["archive", `${waiting}.md`]);
  expect(repo.json("search", "finished")).toMatchObject([{ file: archived, status: "done" }]);
  expect(repo.json("reopen", finished)).toMatchObject({ file: archived, status: "open" });
});

test("a suggested command keeps a task's id as one word, whatever its file is called", () => {
  const repo = project();
  const id = "$(touch x) it";
  repo.write(file(id), "---\ntitle: Odd\ndependsOn: [nowhere]\n---\n");
  expect(repo.json("doctor")[0].message).toContain(`"coppice dep rm '${id}' nowhere"`);
  expect(repo.error("claim", id).message).toContain(`"coppice why '${id}'"`);
});
