import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { gitRepo, Repo, scratch } from "../support/repo.ts";
import { outcomes, summaryOf, writeTasks } from "../support/run.ts";

/** Runs a shell command in the folder, as its user would. It must succeed. */
export function shell(repo, command) {
  const { status, stdout, stderr } = spawnSync("sh", ["-ec", command], {
    cwd: repo.dir,
    env: repo.env,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`\`${command}\` exited ${status}\n${stdout}${stderr}`);
  return stdout;
}

/** A checkout in which `install` has been run and its lock file committed. Coppice has no settings there. */
export function installedProject(files, install, env = {}) {
  const repo = gitRepo(files, { XDG_CACHE_HOME: scratch(), ...env });
  shell(repo, `${install}; git add -A; git commit --allow-empty --no-verify -m "chore: lock the dependencies"`);
  repo.json("init");
  delete repo.env.COPPICE_SANDBOX;
  return repo;
}

/**
 * Runs one task for each shell command, and gives each a single turn. The plain ones must land, in order. Those that
 * come with `failsWith` start after them, so that none conflicts, and must be turned away with that in the output.
 */
export async function expectRun(repo, work: Record<string, string | { command: string; failsWith: RegExp }>) {
  const tasks = Object.entries(work).map(([id, each]) => ({
    id,
    ...(typeof each === "string" ? { command: each } : each),
  }));
  const agent = new Repo(scratch());
  const good = tasks.filter(({ failsWith }) => !failsWith).map(({ id }) => id);
  for (const { id, command, failsWith } of tasks) {
    agent.write(id, command);
    writeTasks(repo, { [id]: { dependsOn: failsWith ? good : good.slice(0, good.indexOf(id)) } });
  }

  const exec = `sh -e ${agent.dir}/$COPPICE_TASK_ID`;
  const summary = summaryOf(await repo.start("run", "--json", "--retries", "0", "-j", "1", "--exec", exec).ended);
  for (const { id, failsWith } of tasks) {
    const log = repo.run("log", id).stdout;
    expect(outcomes(repo, id), `${id}\n${log}\n${JSON.stringify(summary, null, 1)}`).toEqual([
      failsWith ? "check_failed" : "landed",
    ]);
    if (failsWith) expect(log).toMatch(failsWith);
  }
  expect(repo.git("status", "--porcelain", "--", ":!.coppice")).toBe("");
}

/** What the command prints in a new clone of the target. */
export function inFreshClone(repo, command) {
  const clone = new Repo(scratch(), repo.env);
  clone.git("clone", repo.dir, ".");
  return shell(clone, command);
}
