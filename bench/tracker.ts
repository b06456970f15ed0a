import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Task } from "../src/model/task.ts";
import {
  againstNode,
  coppice,
  exec,
  median,
  newProject,
  peakMemory,
  report,
  syntheticBacklog,
  time,
} from "./support.ts";

/** Times as multiples of `node -e 0`, and memory in megabytes. */
const TARGETS = [
  { size: 10_000, rounds: 11, one: 2.2, add: 3, all: 3.5, memory: 100 },
  { size: 100_000, rounds: 5, one: 2.5, add: 3.5, all: 25, memory: 250 },
];

/** Each peer's nearest command to `ready`, on the same backlog in its own format. */
const PEERS = [
  { program: "tk", format: "tk", ready: ["ready"], target: { atLeast: 15 } },
  { program: "bd", format: "beads", setUp: ["init", "--from-jsonl", "--quiet"], ready: ["ready", "--limit", "0"] },
  { program: "backlog", format: "backlog", ready: ["task", "list", "--plain", "--status", "To Do"] },
  { program: "task-master", format: "taskmaster", ready: ["next"] },
];

const PEER_TIMEOUT_MS = 120_000;

export function run(): void {
  for (const targets of TARGETS) {
    console.log(`${targets.size.toLocaleString("en")} tasks`);
    const dir = newProject();
    coppice(dir, "import", join(syntheticBacklog(targets.size, "coppice"), "coppice/tasks.jsonl"));
    if (targets === TARGETS[0]) comparePeers(dir, targets.size);
    measure(dir, targets);
  }
}

function measure(dir: string, { rounds, one, add, all, memory }: (typeof TARGETS)[number]): void {
  const ready: Task[] = JSON.parse(coppice(dir, "ready", "--json"));
  // From the end of the list, which `claim` with no id does not reach.
  const another = () => ready.pop()?.id ?? "";
  const commands: [name: string, target: number, args: () => string[]][] = [
    ["show", one, () => ["show", another()]],
    ["claim ID", one, () => ["claim", another()]],
    ["note", one, () => ["note", another(), "A note"]],
    ["ready", all, () => ["ready"]],
    ["ready --json", all, () => ["ready", "--json"]],
    ["claim", all, () => ["claim"]],
    ["search, few matches", all, () => ["search", "webhook", "4321"]],
    ["search, half of all tasks match", all, () => ["search", "webhook"]],
    ["add", add, () => ["add", "A new task"]],
  ];
  let peak = 0;
  for (const [name, target, args] of commands) {
    const { ms, ratio } = againstNode(() => coppice(dir, ...args()), rounds);
    report(`  ${name} (${ms.toFixed(0)} ms)`, ratio, "x", target);
    peak = Math.max(peak, peakMemory(dir, ...args()));
  }
  report("  peak memory of any of these", peak, " MB", memory);

  // The first list after a change pays for bringing the schedule up to date.
  const changes = {
    done: () => coppice(dir, "done", another()),
    "dep add": () => coppice(dir, "dep", "add", another(), another()),
  };
  for (const [name, change] of Object.entries(changes)) {
    const turns = Array.from({ length: rounds }, () => {
      change();
      return againstNode(() => coppice(dir, "ready"), 1).ratio;
    });
    report(`  ready, straight after ${name}`, median(turns), "x", all);
  }
}

function comparePeers(dir: string, size: number): void {
  const medianOf = (work: () => unknown) => median([time(work), time(work), time(work)]);
  for (const { program, format, setUp, ready, target } of PEERS) {
    if (spawnSync("sh", ["-c", 'command -v "$0"', program]).status !== 0) {
      console.log(`  ${program} is not on PATH`);
      continue;
    }
    const cwd = join(syntheticBacklog(size, format), format);
    exec(cwd, "git", "init");
    const call = (args: string[]) => spawnSync(program, args, { cwd, timeout: PEER_TIMEOUT_MS, maxBuffer: 2 ** 30 });
    const failure = [...(setUp ? [setUp] : []), ready].map(call).find(({ status }) => status !== 0);
    if (failure) {
      console.log(`  ${program} did not answer: ${failure.error?.message ?? failure.stderr}`);
      continue;
    }
    const theirs = medianOf(() => call(ready));
    const ratio = theirs / medianOf(() => coppice(dir, "ready"));
    report(
      `  times faster than ${program} ${ready.slice(0, 2).join(" ")} (${theirs.toFixed(0)} ms)`,
      ratio,
      "x",
      target,
    );
  }
}
