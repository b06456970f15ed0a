import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { summaryOf, writeTasks } from "../support/run.ts";
import { fleetProject, sharedPostgres } from "./fleet.ts";

const database = sharedPostgres();

it("carries files in Git LFS to a worker and back", async () => {
  const { repo, remote, clone, worker, run } = fleetProject(database);
  const theirs = clone();
  for (const each of [repo, theirs]) each.git("lfs", "install", "--local");
  repo.git("lfs", "track", "*.bin");
  repo.write("given.bin", "given\n");
  repo.commit();
  writeTasks(repo, { a: {} });
  await worker(["--exec", "{ cat given.bin; echo made; } > made.bin"], theirs);

  const summary = summaryOf(await run("--verify", "test ! -e made.bin || grep -q given made.bin").ended);

  expect(summary, summary.stderr).toMatchObject({ status: 0 });
  expect(repo.read("made.bin")).toBe("given\nmade\n");
  expect(repo.git("show", "main:made.bin")).toContain("oid sha256:");
  expect(readdirSync(remote.path("lfs/objects"))).toHaveLength(2);
});
