import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { project, Repo, scratch } from "./repo.ts";
import { summaryOf, writeTasks } from "./run.ts";

/** A project whose user has a home folder of their own, and has not turned the sandbox off. */
export function confinedProject(settings = {}, files?, env = {}) {
  const home = new Repo(scratch());
  const repo = project(files, { HOME: home.dir, ...env });
  for (const name of ["COPPICE_SANDBOX", "XDG_CACHE_HOME", "GIT_CONFIG_GLOBAL"])
    if (!(name in env)) delete repo.env[name];
  const configure = (more) =>
    repo.write(".coppice/config.yaml", stringify({ retries: 0, flakyRetries: 0, ...settings, ...more }));
  configure({});
  return { repo, home, configure };
}

/** A folder that the sandbox neither hides nor lets be written. */
export function elsewhere() {
  const dir = realpathSync(mkdtempSync("/var/tmp/coppice-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return new Repo(dir);
}

/** Commits a script. The files that a command itself names are opened to it, and those that a script names are not. */
export function script(repo, name, text) {
  repo.write(name, text, { mode: 0o755 });
  repo.git("add", name);
  repo.git("commit", "--no-verify", "--no-gpg-sign", "-m", `Add ${name}`);
  return `sh ${name}`;
}

/** Runs one new task, without blocking the servers that the test has started. */
export async function runTask(repo, id, ...args) {
  writeTasks(repo, { [id]: {} });
  return summaryOf(await repo.start("run", id, "--json", ...args).ended);
}
