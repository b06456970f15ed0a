import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/repo.ts";
import { openIn } from "../../../test/support/workspace.ts";
import { damageIn } from "../../platform/store/damage.ts";
import { Database } from "../../platform/store/database.ts";
import { writeBaseline } from "../../platform/store/imports.ts";
import { salvage } from "../../platform/store/salvage/salvage.ts";
import { MIGRATIONS } from "../../platform/store/schema.ts";
import { writeData } from "../../platform/store/state.ts";
import { addNote } from "../tasks/edit.ts";
import { applyVerb } from "../tasks/status-change.ts";
import { damagedDatabase } from "./database.ts";

const PAGE = 4096;
const TABLES = ["states", "events", "data", "baselines", "attempts", "attempt_tasks"];
const LIVES = [[], ["claim"], ["claim", "submit", "accept"], ["block"], ["claim", "submit", "reject"], ["done"]];

function reading(path, read) {
  const db = new Database(path, MIGRATIONS);
  try {
    return read(db);
  } finally {
    db.close();
  }
}

/** Each table's rows, by their JSON. */
const contentOf = (db) =>
  Object.fromEntries(
    TABLES.map((table) => [table, new Map(db.all(`SELECT * FROM ${table}`).map((row) => [JSON.stringify(row), row]))]),
  );

/** A store in which each table has interior, leaf and overflow pages, and some pages are free. */
async function filledStore() {
  const { workspace, repo, file } = await openIn();
  const { db } = workspace;
  const ids = Array.from({ length: 150 }, (_, index) => `task-with-a-name-that-takes-up-room-${1000 + index}`);
  for (const id of ids) repo.write(file(id), "---\ntitle: Task\ncreatedAt: 2020-01-01\n---\n");
  workspace.folder.rescan();
  db.transaction(() => {
    for (const [index, id] of ids.entries()) {
      const text = `Text ${index} é `.repeat(index % 50 === 5 ? 900 : 4);
      for (const verb of LIVES[index % LIVES.length]) {
        const change = verb === "claim" ? { leaseUntil: Date.now() + 3_600_000 } : { message: text };
        applyVerb(workspace, id, verb, { actor: `person-${index}`, ...change });
      }
      if (index % 5 === 0) addNote(workspace, id, text);
      writeData(db, id, { key: text, gone: text });
      writeBaseline(db, id, { text });
      db.run("INSERT INTO attempts (id, record) VALUES (?, ?)", `a-${index}`, JSON.stringify({ endedAt: 1, text }));
      db.run("INSERT INTO attempt_tasks VALUES (?, ?)", id, `a-${index}`);
    }
  });
  db.exec("DELETE FROM data WHERE key = 'gone'; PRAGMA wal_checkpoint(TRUNCATE)");
  const pages = db.all("SELECT name, pageno, pagetype, ncell FROM dbstat");
  const before = contentOf(db);
  const bytes = readFileSync(db.path);

  /** Repairs a copy in which these pages are overwritten, and gives what differs from the original. */
  const repairWithout = (numbers, fill = 0) => {
    const path = join(scratch(), "state.db");
    const damaged = Buffer.from(bytes);
    for (const number of numbers) damaged.fill(fill, (number - 1) * PAGE, number * PAGE);
    writeFileSync(path, damaged);
    const diagnosis = damagedDatabase(path);
    diagnosis?.repair.apply();
    expect(damageIn(path)).toBeUndefined();
    const after = reading(path, contentOf);
    const onlyIn = (one, other) =>
      TABLES.flatMap((table) =>
        [...one[table]].filter(([json]) => !other[table].has(json)).map(([, row]) => ({ table, ...row })),
      );
    return { path, message: diagnosis?.message ?? "", lost: onlyIn(before, after), added: onlyIn(after, before) };
  };
  return { ids, pages, count: bytes.length / PAGE, repairWithout };
}

function expectNamed(message, lost) {
  for (const { table, task, id } of lost) {
    expect(message).toContain(`The table ${table} has lost`);
    expect(message).toContain(table === "attempts" ? `-${1000 + Number(id.slice(2))}` : (task ?? id));
  }
}

test("a bad page of any kind costs at most its own rows, which are named, and never a task's state", async () => {
  const { pages, repairWithout } = await filledStore();
  const kinds = new Map(pages.map((page) => [`${page.name} ${page.pagetype}`, page]));
  const wanted = [...TABLES, "sqlite_schema", "events_by_task", "texts"];
  expect([...kinds.keys()]).toEqual(expect.arrayContaining(["states internal", "states overflow", "events overflow"]));

  for (const [kind, { name, pageno, pagetype, ncell }] of kinds) {
    if (!wanted.includes(name)) continue;
    const { message, lost, added } = repairWithout([pageno]);
    expect(message, kind).toContain("is damaged");
    expect(
      lost.filter(({ table }) => table !== name || table === "states"),
      kind,
    ).toEqual([]);
    expect(lost.length, kind).toBeLessThanOrEqual(pagetype === "overflow" ? 1 : ncell);
    if (pagetype === "internal" && !["data", "attempt_tasks"].includes(name)) expect(lost, kind).toEqual([]);
    // An event outlives the loss of its message.
    expect(
      added.filter(({ table, message }) => table !== "events" || message !== null),
      kind,
    ).toEqual([]);
    expectNamed(message, lost);
  }
});

test("whatever pages are overwritten, the new database is sound, invents no row and admits each loss", async () => {
  const { count, repairWithout } = await filledStore();
  const numbers = fc.uniqueArray(fc.noBias(fc.integer({ min: 1, max: count })), { minLength: 1, maxLength: 4 });
  const property = fc.property(numbers, fc.constantFrom(0, 0, 13, 255), (numbers, fill) => {
    const { message, lost, added } = repairWithout(numbers, fill);
    for (const { table } of lost) expect(message).toContain(`The table ${table} has lost`);
    expect(added.filter(({ table, message }) => table !== "states" && message !== null)).toEqual([]);
  });
  fc.assert(property, { numRuns: 25 });
});

test("tables of one form that both lose their roots get their own rows back", async () => {
  const { pages, repairWithout } = await filledStore();
  const roots = pages.filter(
    ({ name, pagetype }) => /^(baselines|attempts|events)$/.test(name) && pagetype === "internal",
  );
  expect(repairWithout(roots.map(({ pageno }) => pageno))).toMatchObject({
    message: expect.stringContaining("No state is lost."),
    lost: [],
    added: [],
  });
});

test("what is only in the write-ahead log is kept, as is the last text of a deleted file", async () => {
  const { workspace, repo, add, file } = await openIn();
  const { db } = workspace;
  const id = add("Deleted");
  rmSync(repo.path(file(id)));
  db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  applyVerb(workspace, id, "done", { actor: "tester" });
  const path = join(scratch(), "state.db");
  copyFileSync(`${db.path}-wal`, `${path}-wal`);
  writeFileSync(path, readFileSync(db.path).fill(0, 0, PAGE));

  const rebuilt = join(dirname(path), "new.db");
  salvage(path, rebuilt, MIGRATIONS);
  const sql = "SELECT status, title FROM states JOIN files USING (id) JOIN texts USING (n)";
  expect(reading(rebuilt, (db) => db.all(sql))).toEqual([{ status: "done", title: "Deleted" }]);
});

test("looking changes nothing", () => {
  const path = join(scratch(), "state.db");
  writeFileSync(path, "Not a database. ".repeat(500));
  expect(damagedDatabase(path).message).toContain("The table states has lost");
  expect(readdirSync(dirname(path))).toEqual(["state.db"]);
});

test.each([0, PAGE])("rows are copied past triggers, and migrated later, with %i bytes of the start lost", (lost) => {
  const old = [
    ...MIGRATIONS,
    `CREATE TABLE later (name TEXT); CREATE TABLE dropped (name TEXT); INSERT INTO dropped VALUES ('Unwanted')`,
    `CREATE TRIGGER refuse BEFORE INSERT ON later WHEN (SELECT count(*) FROM later) > 0 AND new.name = 'second'
     BEGIN SELECT raise(ABORT, 'Refused'); END`,
  ];
  const current = [...old, "DROP TABLE dropped; UPDATE later SET name = upper(name)"];
  const [path, rebuilt] = [join(scratch(), "state.db"), join(scratch(), "new.db")];
  const db = new Database(path, old);
  db.exec("INSERT INTO later (rowid, name) VALUES (2, 'second'), (1, 'first')");
  db.close();
  writeFileSync(path, readFileSync(path).fill(0, 0, lost));

  expect(salvage(path, rebuilt, current).losses).toEqual([]);
  const opened = new Database(rebuilt, current);
  expect(opened.column("SELECT name FROM later")).toEqual(["FIRST", "SECOND"]);
  expect(() => opened.exec("INSERT INTO later VALUES ('second')")).toThrow("Refused");
  opened.close();
});
