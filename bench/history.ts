import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { Database } from "../src/platform/store/database.ts";
import { writeData } from "../src/platform/store/state.ts";
import { writeBacklog } from "./backlog/formats.ts";
import { report, timed } from "./report.ts";
import { coppice, exec, median, newProject, time } from "./support.ts";

const TASKS = 2000;
const COMMITS = 20_000;
const ROUNDS = 15;

/** The same backlog on a history of a few commits and on a long one, in which every finished task has landed. */
export function run(): void {
  const backlog = writeBacklog(TASKS);
  const [short, long] = [imported(backlog), imported(backlog)];
  const [{ id: unfinished }] = JSON.parse(coppice(long, "ready", "--json"));
  const finished: string[] = JSON.parse(coppice(long, "list", "--status", "done", "--json")).map(
    ({ id }: { id: string }) => id,
  );
  addHistory(long, finished);
  exec(long, "git", "branch", "old", "HEAD~1000");
  report(
    "The first command, which reads all of the history",
    time(() => coppice(long, "ready")),
    " ms",
  );

  // Tasks have changed this file, so the commit must be compared with theirs.
  const commit = (dir: string) => {
    appendFileSync(join(dir, "file-0"), "More\n");
    exec(dir, "git", "add", "file-0");
    exec(dir, "git", "commit", "-m", "More");
  };
  const cases: [name: string, args: string[], target: number, before?: (dir: string) => unknown][] = [
    ["ready", ["ready"], 1.1],
    ["show", ["show", unfinished], 1.1],
    ["why", ["why", unfinished], 1.25],
    ["ready, straight after a commit", ["ready"], 1.5, commit],
  ];
  console.log(`\nWith ${COMMITS.toLocaleString("en")} commits, against the same with a few`);
  for (const [name, args, target, before] of cases) {
    const timeIn = (dir: string) => {
      before?.(dir);
      return time(() => coppice(dir, ...args));
    };
    const pairs = Array.from({ length: ROUNDS }, () => ({ short: timeIn(short), long: timeIn(long) }));
    const ms = median(pairs.map((pair) => pair.long));
    report(timed(`  ${name}`, ms), ms / median(pairs.map((pair) => pair.short)), "x", target);
  }
  const switches = Array.from({ length: ROUNDS }, (_, round) => {
    exec(long, "git", "switch", round % 2 ? "main" : "old");
    return time(() => coppice(long, "ready"));
  });
  report("ready, after a switch to a branch 1,000 commits away", median(switches), " ms");
}

function imported(backlog: string): string {
  const dir = newProject();
  coppice(dir, "import", backlog);
  return dir;
}

/** Spreads the tasks' commits among others, and records each as a run would have. */
function addHistory(dir: string, tasks: string[]): void {
  const every = Math.floor(COMMITS / tasks.length);
  const commits = Array.from({ length: COMMITS }, (_, index) => {
    const task = index % every === 0 ? tasks[index / every] : undefined;
    const message = `Change ${index}\n\nIt says why.\n${task ? `\nCoppice-Task: ${task}\n` : ""}`;
    const parent = index === 0 ? "from refs/heads/main^0\n" : "";
    const file = `M 100644 inline file-${index % 200}\ndata <<END\n${index}\nEND\n`;
    return `commit refs/heads/main\ncommitter bench <bench@example.com> ${1e9 + index} +0000\ndata <<END\n${message}END\n${parent}${file}\n`;
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: dir, input: commits.join("") });
  exec(dir, "git", "reset", "--hard");
  const db = new Database(join(dir, ".git/coppice/state.db"));
  const landed = exec(dir, "git", "log", "--grep=Coppice-Task", "--format=%H %(trailers:key=Coppice-Task,valueonly)");
  db.transaction(() => {
    for (const [, commit = "", task = ""] of landed.matchAll(/^(\w+) (.+)$/gm))
      writeData(db, task, { commit, branch: "main" });
  });
  db.close();
}
