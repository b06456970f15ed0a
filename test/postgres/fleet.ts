import { afterAll, beforeAll, expect } from "vitest";
import { startPostgres } from "../support/postgres.ts";
import { Repo, scratch } from "../support/repo.ts";
import { attemptBranches, expectNoWorktrees, runProject } from "../support/run.ts";

/** One server for the tests of a file. Each test has its own remote, and so its own queue. */
export function sharedPostgres() {
  const database = {};
  beforeAll(async () => void Object.assign(database, await startPostgres()));
  afterAll(() => database.remove());
  return database;
}

/** A project with a bare remote. Its task files are not committed, so workers know only what their jobs say. */
export function fleetProject({ url }, settings = {}) {
  const { repo, out } = runProject(settings);
  const remote = new Repo(scratch());
  remote.git("init", "--bare", "-b", "main");
  repo.git("remote", "add", "origin", remote.dir);
  repo.git("push", "origin", "main");

  function clone(env = {}) {
    const made = new Repo(scratch(), { OUT: out.dir, XDG_CACHE_HOME: scratch(), COPPICE_QUEUE_URL: url, ...env });
    made.git("clone", remote.dir, ".");
    return made;
  }
  /** Resolves once it is taking jobs. */
  async function worker(args, where = clone()) {
    const started = where.start("worker", ...args);
    const [, name] = await started.printed(/Worker (\S+) is on the queue/);
    return { ...started, name, clone: where };
  }
  const run = (...args) => repo.start("run", "--json", "--queue", url, "--publish", ...args);
  function expectNothingLeft() {
    expect(remote.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
    expect(attemptBranches(repo)).toEqual([]);
    expectNoWorktrees(repo);
  }
  return { repo, out, remote, clone, worker, run, expectNothingLeft };
}
