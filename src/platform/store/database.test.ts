import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/repo.ts";
import { refusal } from "../../../test/support/workspace.ts";
import { Database } from "./database.ts";

const FIRST = "CREATE TABLE notes (text TEXT)";
const SECOND = "ALTER TABLE notes ADD COLUMN author TEXT DEFAULT 'unknown'";

function databaseAt(migrations) {
  const path = join(scratch(), "state.db");
  const db = new Database(path, migrations);
  db.run("INSERT INTO notes (text) VALUES ('kept')");
  db.close();
  return path;
}

function notesIn(path, migrations) {
  const db = new Database(path, migrations);
  const notes = db.all("SELECT * FROM notes");
  db.close();
  return notes;
}

test("an older database is brought up to date once, with its rows", () => {
  const path = databaseAt([FIRST]);
  expect(notesIn(path, [FIRST, SECOND])).toEqual([{ text: "kept", author: "unknown" }]);
  expect(notesIn(path, [FIRST, SECOND])).toHaveLength(1);
});

test("a migration that fails leaves the database at its old version", () => {
  const path = databaseAt([FIRST]);
  expect(() => new Database(path, [FIRST, SECOND, "NOT SQL"])).toThrow(/syntax/);
  expect(notesIn(path, [FIRST])).toEqual([{ text: "kept" }]);
});

test("a newer database is refused, and not a byte of it changes", () => {
  const path = databaseAt([FIRST, SECOND]);
  const before = readFileSync(path);
  expect(refusal(() => new Database(path, [FIRST]))).toMatchObject({ code: "newer_version" });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("a failed transaction undoes its inner ones, and then what was tied to it, last first", () => {
  const db = new Database(databaseAt([FIRST]), [FIRST]);
  const undone = [];
  const work = () => {
    db.transaction(() => db.run("DELETE FROM notes"));
    db.tie({ undo: () => undone.push("first") });
    db.tie({ undo: () => undone.push("second") });
    throw new Error("Stop");
  };
  expect(() => db.transaction(work)).toThrow("Stop");
  expect([db.column("SELECT text FROM notes"), undone]).toEqual([["kept"], ["second", "first"]]);
  db.close();
});

test("commits and checkpoints ask the drive to empty its cache", () => {
  const db = new Database(databaseAt([FIRST]), [FIRST]);
  const pragmas = ["synchronous", "fullfsync", "checkpoint_fullfsync"];
  expect(pragmas.map((name) => db.value(`PRAGMA ${name}`))).toEqual([2, 1, 1]);
  db.close();
});

test("a first command waits for another that is making the database", async () => {
  const path = join(scratch(), "state.db");
  // It is slow only to make the race likely: the test must pass whenever the lock is released.
  const rival = `
    const db = new (require("@photostructure/sqlite").DatabaseSync)(process.argv[1]);
    db.exec("PRAGMA busy_timeout = 60000; BEGIN IMMEDIATE");
    console.log("locked");
    setTimeout(() => db.exec("ROLLBACK"), 200);`;
  const child = spawn(process.execPath, ["-e", rival, path]);
  await once(child.stdout, "data");
  const db = new Database(path, [FIRST]);
  expect(db.value("PRAGMA journal_mode")).toBe("wal");
  db.close();
  await once(child, "close");
});
