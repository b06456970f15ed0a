import { execFileSync } from "node:child_process";
import { closeSync, constants, existsSync, openSync, readdirSync, readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { project, Repo, scratch } from "./repo.ts";

/** An agent that adds one file, named after its task. */
export const WRITE = 'echo "$COPPICE_TASK_TITLE" > "$COPPICE_TASK_ID.txt"';

/** A project with these settings. Its agents and checks can leave evidence in `out`, which they know as `$OUT`. */
export function runProject(settings = {}, files?) {
  const out = new Repo(scratch());
  const repo = project(files, { OUT: out.dir, XDG_CACHE_HOME: out.path("cache") });
  repo.write(".coppice/config.yaml", stringify({ backoff: "20ms", landingWait: "1ms", ...settings }));
  return { repo, out };
}

/** Adds tasks by writing their files, which is quicker than a command for each. The id is also the title. */
export function writeTasks(repo, tasks: Record<string, object>) {
  for (const [index, [id, fields]] of Object.entries(tasks).entries()) {
    const createdAt = new Date(Date.UTC(2026, 0, 1, 0, 0, index)).toISOString();
    repo.write(`.coppice/tasks/${id}.md`, `---\n${stringify({ title: id, createdAt, ...fields })}---\n`);
  }
}

/** Runs to the end, and gives the summary with the exit status and what was said along the way. */
export function runJson(repo, ...args) {
  return summaryOf(repo.run("run", "--json", ...args));
}

export function summaryOf({ status, stdout, stderr }) {
  if (stdout === "") throw new Error(`The run gave no summary:\n${stderr}`);
  return { ...JSON.parse(stdout), status, stderr };
}

/** The ids in `Coppice-Task` trailers, oldest first. */
export function landedIds(repo, branch = "main") {
  return repo
    .git("log", "--reverse", "--format=%(trailers:key=Coppice-Task,valueonly)", branch)
    .split(/\n+/)
    .filter(Boolean);
}

export function statuses(repo) {
  return Object.fromEntries(repo.json("list", "--all").map(({ id, status }) => [id, status]));
}

export function outcomes(repo, id) {
  return repo.json("log", id).attempts.map(({ outcome }) => outcome);
}

export function attemptBranches(repo) {
  return repo.git("branch", "--list", "--format=%(refname:short)", "coppice/*").split("\n").filter(Boolean);
}

/** No worktree is registered, and none is on disk. */
export function expectNoWorktrees(repo) {
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
  const folder = join(repo.env.XDG_CACHE_HOME, "coppice");
  expect(existsSync(folder) ? readdirSync(folder) : []).toEqual([]);
}

export function isRunning(pid) {
  const { length } = execFileSync("sh", ["-c", `ps -o stat= -p ${Number(pid)} | grep -v Z || true`]);
  return length > 0;
}

export function pidsIn(path) {
  return readFileSync(path, "utf8").trim().split("\n");
}

/** A point at which a shell command stops. `reached` resolves once one is there, with the way to let it go on. */
export function gate() {
  const path = join(scratch(), "gate");
  execFileSync("mkfifo", [path]);
  onTestFinished(() => closeSync(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)));
  return {
    wait: `cat ${path}`,
    async reached() {
      const file = await open(path, "w");
      onTestFinished(() => file.close());
      return () => file.close();
    },
  };
}
