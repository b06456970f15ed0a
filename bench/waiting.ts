import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { report, timed } from "./report.ts";
import { independent, projectOf, SLEEP } from "./sleepers.ts";
import { CLI, coppice, median, scratch, time } from "./support.ts";

const TASKS = 10_000;
const SETTLE_MS = 10_000;
const WATCH_MS = 30_000;

export function run(): void {
  const large = projectOf(independent(TASKS, 600));
  report("Waiting on one agent among 10,000 ready tasks, of a core", shareOfCore(large, "-j", "1"), "%", 2);
  report("The same, with that task alone in scope", shareOfCore(large, "t1"), "%", 2);

  const [few = 0, many = 0] = [projectOf(independent(10, 0)), large].map((dir) =>
    median(
      [2, 3, 4, 5, 6].map((task) => time(() => coppice(dir, "run", `t${task}`, "--exec", "echo > $COPPICE_TASK_ID"))),
    ),
  );
  report(timed("A run of one task among 10,000, against among 10", many), many / few, "x", 1.5);
}

/** The run's own use of the processor, in percent, once its agent is asleep. It is then interrupted. */
function shareOfCore(dir: string, ...args: string[]): number {
  const file = join(scratch(), "microseconds");
  const watch = `
    setTimeout(() => {
      const before = process.cpuUsage();
      setTimeout(() => {
        const { user, system } = process.cpuUsage(before);
        fs.writeFileSync(${JSON.stringify(file)}, String(user + system));
        process.kill(process.pid, "SIGINT");
      }, ${WATCH_MS});
    }, ${SETTLE_MS});
    require(process.argv[1])`;
  const { stdout } = spawnSync(process.execPath, ["-e", watch, "--", CLI, "run", "--exec", SLEEP, ...args], {
    cwd: dir,
  });
  if (!/^working/m.test(`${stdout}`)) throw new Error(`No agent was started:\n${stdout}`);
  return (100 * Number(readFileSync(file, "utf8"))) / (1000 * WATCH_MS);
}
