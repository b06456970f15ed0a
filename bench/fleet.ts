import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { startPostgres } from "../test/support/postgres.ts";
import { findPostgres } from "../test/support/programs.ts";
import { leaveOut, report } from "./report.ts";
import { independent, projectOf, SLEEP, type Sleeper } from "./sleepers.ts";
import { CLI, exec, scratch } from "./support.ts";

const SLOTS = 4;
/** More than there are slots, so that a worker finds its next job waiting. */
const JOBS = 50;
const MINUTES_PER_ATTEMPT = 5;

export async function run(): Promise<void> {
  if (!findPostgres()) return leaveOut("the fleet", "it needs PostgreSQL's server.");
  const database = await startPostgres();
  try {
    await speedUp(database.url);
    await landingRate(database.url);
  } finally {
    await database.remove();
  }
}

async function speedUp(url: string): Promise<void> {
  const one = await secondsFor(url, independent(96, 5), 1);
  const four = await secondsFor(url, independent(96, 5), 4);
  report("96 tasks of 5 s on 1 worker", one, " s");
  report("96 tasks of 5 s on 4 workers", four, " s");
  report("4 workers, faster than 1", one / four, "x", { atLeast: 3.2 });
}

/** The agents take no time, so what is left is the pace of the queue, the remote and the merge queue. */
async function landingRate(url: string): Promise<void> {
  for (const check of ["true", "sleep 10"]) {
    const perMinute = (300 * 60) / (await secondsFor(url, independent(300, 0), 4, "--verify", check));
    report(`Landed a minute, checked by "${check}"`, perMinute, "");
    report(`  enough for agents that take ${MINUTES_PER_ATTEMPT} minutes a task`, perMinute * MINUTES_PER_ATTEMPT, "");
  }
}

async function secondsFor(url: string, tasks: Sleeper[], workers: number, ...flags: string[]): Promise<number> {
  const [dir, remote] = [projectOf(tasks), scratch()];
  exec(remote, "git", "init", "--bare", "-b", "main");
  exec(dir, "git", "remote", "add", "origin", remote);
  exec(dir, "git", "push", "origin", "main");
  const fleet = await Promise.all(Array.from({ length: workers }, () => startWorker(url, remote)));
  try {
    const args = [CLI, "run", "--queue", url, "-j", `${JOBS}`, ...flags];
    const began = performance.now();
    // Not waited for in step: the database's log must be read meanwhile.
    const coordinator = spawn(process.execPath, args, { cwd: dir, stdio: "ignore" });
    const [status] = await once(coordinator, "exit");
    if (status !== 0) throw new Error(`The run exited with ${status}.`);
    return (performance.now() - began) / 1000;
  } finally {
    await Promise.all(fleet.map((worker) => worker.kill() && once(worker, "exit")));
  }
}

/** Resolves once it says that it is on the queue. */
async function startWorker(url: string, remote: string): Promise<ChildProcess> {
  const clone = scratch();
  exec(clone, "git", "clone", remote, ".");
  const args = [CLI, "worker", "--queue", url, "--exec", SLEEP, "-j", `${SLOTS}`];
  const worker = spawn(process.execPath, args, { cwd: clone, stdio: ["ignore", "pipe", "inherit"] });
  await once(worker.stdout, "data");
  return worker;
}
