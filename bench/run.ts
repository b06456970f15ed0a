import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { graphOfTasks } from "../src/model/graph/graph.ts";
import { updateStatus } from "../src/model/graph/progress.ts";
import { nextAvailable } from "../src/model/graph/readiness.ts";
import type { Status } from "../src/model/task.ts";
import { seededRandom } from "./random.ts";
import { report, timed } from "./report.ts";
import { createdAt, independent, projectOf, SLEEP, type Sleeper } from "./sleepers.ts";
import { coppice, exec, median, newProject, peakMemory, time } from "./support.ts";

const JOBS = 8;

export function run(): void {
  scheduling();
  batching();
  overlapping();
  scale();
}

function scheduling(): void {
  const results = [1, 2, 3, 4, 5].map((seed) => {
    const tasks = randomGraph(seed);
    const dir = projectOf(tasks);
    const seconds = time(() => coppice(dir, "run", "--exec", SLEEP, "-j", `${JOBS}`)) / 1000;
    const [least, ideal] = [lowerBound(tasks), simulate(tasks)];
    console.log(
      `Graph ${seed}: ${seconds.toFixed(1)} s; lower bound ${least.toFixed(1)} s, with no overhead ${ideal.toFixed(1)} s`,
    );
    return { bound: seconds / least, simulated: seconds / ideal };
  });
  report("60 tasks, against the lower bound (median of 5 graphs)", median(results.map(({ bound }) => bound)), "x", 1.2);
  report(
    "60 tasks, against no overhead (worst of 5 graphs)",
    Math.max(...results.map(({ simulated }) => simulated)),
    "x",
    1.05,
  );
}

/** One at a time, the checks alone would take 80 s, so that is a floor for the comparison and is not run. */
function batching(): void {
  const dir = projectOf(independent(40, 2));
  const seconds = time(() => coppice(dir, "run", "--exec", SLEEP, "--verify", "sleep 2", "-j", `${JOBS}`)) / 1000;
  report(timed("40 tasks with a 2 s check, faster than one check each", seconds * 1000), (40 * 2) / seconds, "x", {
    atLeast: 3,
  });
}

/** Six functions, and four tasks that each change the same line of each. */
function overlapping(): void {
  const names = ["ash", "elm", "fir", "oak", "yew", "box"];
  const code = names
    .map((name) => `export function ${name}() {\n  // ${name}\n  return 0 /* ${name} */;\n}\n`)
    .join("\n");
  const agent =
    'sleep 1; git checkout -q HEAD -- trees.js; sed "s|/\\* $COPPICE_TASK_TITLE|+ $$ &|" trees.js > new; mv new trees.js';
  for (const avoidOverlap of [true, false]) {
    const dir = newProject();
    writeFileSync(join(dir, "trees.js"), code);
    writeFileSync(join(dir, ".coppice/config.yaml"), `avoidOverlap: ${avoidOverlap}\n`);
    exec(dir, "git", "add", "trees.js");
    exec(dir, "git", "commit", "-m", "Add the trees");
    for (const name of names.flatMap((each) => Array(4).fill(each)))
      coppice(dir, "add", name, "--at", `trees.js#${name}`);
    const lines = coppice(dir, "run", "--exec", agent, "-j", "6", "--retries", "50").split("\n");
    const count = (word: string) => lines.filter((line) => line.startsWith(word)).length;
    const label = `24 tasks on 6 functions, ${avoidOverlap ? "with" : "without"} anchors`;
    report(`${label}: conflicts`, count("conflict"), "");
    report(`${label}: wasted attempts`, count("working") - 24, "");
  }
}

function scale(): void {
  const [small, large] = [100, 1000].map((size) => {
    const dir = projectOf(independent(size, 0));
    let megabytes = 0;
    const ms = time(() => {
      megabytes = peakMemory(dir, ["run", "--exec", "echo > $COPPICE_TASK_ID", "--verify", "true", "-j", `${JOBS}`]);
    });
    report(`${size} trivial tasks, each`, ms / size, " ms");
    return { each: ms / size, megabytes };
  });
  report("1,000 trivial tasks against 100, each", (large?.each ?? 0) / (small?.each ?? 0), "x", 1.5);
  report("1,000 trivial tasks, the runner's peak memory", large?.megabytes ?? 0, " MB", 250);
}

function randomGraph(seed: number): Sleeper[] {
  const random = seededRandom(seed);
  return independent(60, 0).map(({ id }, index) => ({
    id,
    seconds: 1 + random(21) / 10,
    dependsOn: [...new Set(Array.from({ length: index < 10 ? 0 : random(3) }, () => `t${random(index)}`))],
  }));
}

function lowerBound(tasks: Sleeper[]): number {
  const ends = new Map<string, number>();
  for (const { id, seconds, dependsOn } of tasks)
    ends.set(id, seconds + Math.max(0, ...dependsOn.map((on) => ends.get(on) ?? 0)));
  return Math.max(...ends.values(), tasks.reduce((sum, { seconds }) => sum + seconds, 0) / JOBS);
}

/** The engine's own order, with nothing taking any time but the sleeps. */
function simulate(tasks: Sleeper[]): number {
  const common = { kind: "task", status: "open" as Status, priority: 2, parent: null } as const;
  let graph = graphOfTasks(tasks.map((task, index) => ({ ...task, ...common, createdAt: createdAt(index) })));
  const running: { id: string; end: number }[] = [];
  for (let now = 0; ; ) {
    for (const { id, seconds } of nextAvailable(graph).slice(0, JOBS - running.length)) {
      graph = updateStatus(graph, id, "in_progress").graph;
      running.push({ id, end: now + seconds });
    }
    const next = running.sort((a, b) => a.end - b.end).shift();
    if (!next) return now;
    graph = updateStatus(graph, next.id, "done").graph;
    now = next.end;
  }
}
