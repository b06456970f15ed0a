import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Task } from "../src/model/task.ts";
import { writeBacklog } from "./backlog/formats.ts";
import { comparePeers } from "./backlog/peers.ts";
import { COMMON_WORD } from "./backlog/tasks.ts";
import { packedCli, type Runtime, runtimes } from "./packed.ts";
import { leaveOut, report, timed } from "./report.ts";
import { type Build, exec, median, newProject, peakMemory, time, timeOfNode } from "./support.ts";

/** Times as multiples of `node -e 0` on Node 24 or later, and memory in megabytes. */
const SIZES = [
  { size: 10_000, rounds: 21, one: 2.2, add: 3, all: 3.5, memory: 100 },
  { size: 100_000, rounds: 5, one: 2.5, add: 3.5, all: 25, memory: 250 },
] as const;

/** On an older Node, against the build that BENCH_BASELINE names. */
const MOST_SLOWER_MS = 20;
const BASELINE_ROUNDS = 41;

/** A build, with a backlog of its own: an earlier one may not open a later one's store. */
interface Subject {
  dir: string;
  cli: string;
  /** A ready task that has not been given before, from the end of the list, which `claim` with no id does not reach. */
  another(): string;
}

export function run(): void {
  const baseline = process.env.BENCH_BASELINE && resolve(process.env.BENCH_BASELINE);
  if (baseline && !existsSync(baseline)) throw new Error(`BENCH_BASELINE names ${baseline}, which is not there.`);
  if (!baseline) leaveOut("the comparison with an earlier build", "BENCH_BASELINE does not name its cli.cjs.");
  const [cli, nodes] = [packedCli(), runtimes()];

  for (const targets of SIZES) {
    const [backlog, isFirst] = [writeBacklog(targets.size), targets === SIZES[0]];
    const subject = imported(cli, backlog);
    const earlier = isFirst && baseline ? imported(baseline, backlog) : undefined;
    for (const runtime of nodes) {
      const { node } = runtime;
      const floor = median(Array.from({ length: 9 }, () => timeOfNode(node)));
      const heading = `${targets.size.toLocaleString("en")} tasks on Node ${exec(".", node, "--version").trim()}`;
      console.log(timed(`\n${heading}, against node -e 0`, floor));
      if (earlier) compareBuilds(runtime, subject, earlier);
      measure(runtime, subject, targets);
      if (isFirst && runtime === nodes[0]) comparePeers(targets.size, () => exec(subject.dir, node, cli, "ready"));
    }
  }
}

function imported(cli: string, backlog: string): Subject {
  const build: Build = [process.execPath, cli];
  const dir = newProject(build);
  exec(dir, ...build, "import", backlog);
  const ready: Task[] = JSON.parse(exec(dir, ...build, "ready", "--json"));
  return { dir, cli, another: () => ready.pop()?.id ?? "" };
}

function compareBuilds({ node, isRecent }: Runtime, subject: Subject, earlier: Subject): void {
  for (const name of ["show", "ready"]) {
    const timeOf = ({ dir, cli, another }: Subject) =>
      time(() => exec(dir, node, cli, name, ...(name === "show" ? [another()] : [])));
    const pairs = Array.from({ length: BASELINE_ROUNDS }, () => ({ before: timeOf(earlier), now: timeOf(subject) }));
    const label = timed(`  ${name}, slower than the earlier build`, median(pairs.map(({ before }) => before)));
    report(label, median(pairs.map(({ before, now }) => now - before)), " ms", isRecent ? undefined : MOST_SLOWER_MS);
  }
}

function measure({ node, isRecent }: Runtime, { dir, cli, another }: Subject, targets: (typeof SIZES)[number]): void {
  const { rounds, one, add, all, memory } = targets;
  const coppice = (...args: string[]) => exec(dir, node, cli, ...args);
  const commands: [name: string, target: number, args: () => string[], before?: () => unknown][] = [
    ["show", one, () => ["show", another()]],
    ["ready", all, () => ["ready"]],
    ["ready --json", all, () => ["ready", "--json"]],
    ["claim ID", one, () => ["claim", another()]],
    ["note", one, () => ["note", another(), "A note"]],
    ["claim", all, () => ["claim"]],
    ["search, few matches", all, () => ["search", COMMON_WORD, "4322"]],
    ["search, half of all tasks match", all, () => ["search", COMMON_WORD]],
    ["add", add, () => ["add", "A new task"]],
    // The first list after a change pays for bringing the schedule up to date.
    ["ready, straight after done", all, () => ["ready"], () => coppice("done", another())],
    ["ready, straight after dep add", all, () => ["ready"], () => coppice("dep", "add", another(), another())],
  ];
  let peak = 0;
  for (const [name, target, args, before] of commands) {
    const turns = Array.from({ length: rounds }, () => {
      before?.();
      return { floor: timeOfNode(node), ms: time(() => coppice(...args())) };
    });
    const ms = median(turns.map((turn) => turn.ms));
    report(timed(`  ${name}`, ms), ms / median(turns.map(({ floor }) => floor)), "x", isRecent ? target : undefined);
    peak = Math.max(peak, peakMemory(dir, args(), [node, cli]));
  }
  report("  peak memory of any of these", peak, " MB", memory);
}
