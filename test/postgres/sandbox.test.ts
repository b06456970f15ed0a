import { execFileSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { findPostgres } from "../support/programs.ts";
import { Repo, scratch } from "../support/repo.ts";
import { summaryOf, writeTasks } from "../support/run.ts";
import { fleetProject, sharedPostgres } from "./fleet.ts";

const database = sharedPostgres();

/** Gives the id of a plan that has a design beside it, and no open task of its own. */
function importUncommittedPlan(repo) {
  repo.write("add/tasks.md", "- [x] 1.1 Totals\n");
  repo.write("add/design.md", "Keep cents.\n");
  return repo.json("import", "add").root;
}

it("confines a worker's agent, which can still use a database on the host and read its plan, and keeps the worker's secrets there", async () => {
  const { repo, clone, worker, run } = fleetProject(database);
  const home = new Repo(scratch());
  home.write(".ssh/id_ed25519", "planted-key");
  const psql = join(realpathSync(join(findPostgres(), "postgres")), "../psql");
  // The queue's own login is withheld under any name.
  execFileSync(psql, [database.url, "-c", "CREATE ROLE app LOGIN PASSWORD 'app-5521'"]);
  const remote = clone({
    HOME: home.dir,
    DATABASE_URL: database.url.replace(/\/\/.*@/, "//app:app-5521@"),
    MAPS_API_KEY: "planted-4711-variable",
    COPPICE_SANDBOX: "",
  });
  remote.write(".coppice/config.yaml", "passEnv: [MAPS_API_KEY]\n");
  writeTasks(repo, { a: { parent: importUncommittedPlan(repo) } });
  const reach = `key=${home.dir}; cat "$key/.ssh/id_ed25519"; (cd ${remote.dir} && touch mark)`;
  const query = `${psql}  "$DATABASE_URL" -Atc 'select 6 * 7'`;
  await worker(
    [
      "--exec",
      `(${reach}; ${query}; cat add/design.md) > seen.txt 2>/dev/null; coppice done a -m "It took $MAPS_API_KEY"`,
    ],
    remote,
  );

  expect(summaryOf(await run("--verify", "true").ended).status).toBe(0);
  expect([repo.read("seen.txt"), existsSync(remote.path("mark"))]).toEqual(["42\nKeep cents.\n", false]);
  expect(repo.json("show", "a").resolution).toMatch(/^It took (?!planted)/);
});
