import { existsSync, readdirSync } from "node:fs";
import { expect } from "vitest";
import { connect } from "../../src/platform/store/sqlite.ts";
import { expectNoWorktrees, writeTasks } from "./run.ts";

/** Adds a task for each script, and returns the flags of a run whose agent follows its task's. */
export function scripted(repo, out, scripts: Record<string, string>) {
  writeTasks(repo, Object.fromEntries(Object.keys(scripts).map((id) => [id, {}])));
  for (const [id, script] of Object.entries(scripts)) out.write(`scripts/${id}`, script);
  return ["--exec", 'sh -e "$OUT/scripts/$COPPICE_TASK_ID"'];
}

export function stateDir(repo) {
  return repo.git("rev-parse", "--path-format=absolute", "--git-path", "coppice");
}

/** Straight from the database, so that looking recovers nothing. Oldest first. */
export function storedAttempts(repo, task?: string) {
  return storedRecords(repo, "attempts").filter((attempt) => attempt.task === (task ?? attempt.task));
}

export function storedRecords(repo, table: string) {
  const db = connect(`${stateDir(repo)}/state.db`);
  try {
    db.exec("PRAGMA busy_timeout = 10000");
    const rows = db.prepare(`SELECT record FROM ${table} ORDER BY rowid`).all() as { record: string }[];
    return rows.map(({ record }) => JSON.parse(record));
  } finally {
    db.close();
  }
}

export function filesOn(repo, commit = "main") {
  return repo.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0").filter(Boolean);
}

export function expectNothingLeft(repo) {
  expectNoWorktrees(repo);
  expect(repo.git("for-each-ref", "refs/coppice/work", "refs/heads/coppice/*.a-*")).toBe("");
  expect(storedAttempts(repo).filter(({ state }) => state.name !== "ended")).toEqual([]);
  const supervisors = `${stateDir(repo)}/supervisors`;
  expect(existsSync(supervisors) ? readdirSync(supervisors) : []).toEqual([]);
}
