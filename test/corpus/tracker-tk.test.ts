import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gitRepo } from "../support/repo.ts";
import { runJson, WRITE } from "../support/run.ts";

test.each(["codereviewbuddy", "raindrop-cli"])(
  "the tickets of %s are read as tk reads them, and run in place",
  (name) => {
    const folder = join(import.meta.dirname, "../../../shared/corpus/tk", name);
    const expected = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
    const repo = gitRepo();
    cpSync(join(folder, expected.path), repo.path(".tickets"), { recursive: true });
    execFileSync("chmod", ["-R", "u+w", repo.path(".tickets")]);
    repo.commit();

    const tasks = repo.json("list", "--all", "--from", "tk");
    expect(tasks).toHaveLength(expected.tasks);
    expect(tasks.filter(({ status }) => status === "done")).toHaveLength(expected.done);
    expect(tasks.filter(({ parent }) => parent)).toHaveLength(expected.parents);
    expect(tasks.flatMap(({ dependsOn }) => dependsOn)).toHaveLength(expected.dependencies);
    const ready = repo.json("ready", "--from", "tk").map(({ source }) => source.id);
    expect(ready.sort()).toEqual(expected.ready.toSorted());

    expect(runJson(repo, "--from", "tk", "--exec", WRITE).status).toBe(0);
    const removed = repo.git("diff", "--unified=0").match(/^-(?!-- ).*/gm) ?? [];
    expect(removed).toEqual(Array(expected.statuses.open ?? 0).fill("-status: open"));
  },
);
