import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { leaveOut, report, timed } from "../report.ts";
import { exec, median, time } from "../support.ts";
import { type Format, writeBacklog } from "./formats.ts";

/** Each peer's nearest command to `ready`. */
const PEERS: { program: string; format: Format; setUp?: string[]; ready: string[]; target?: { atLeast: number } }[] = [
  { program: "tk", format: "tk", ready: ["ready"], target: { atLeast: 15 } },
  { program: "bd", format: "beads", setUp: ["init", "--from-jsonl", "--quiet"], ready: ["ready", "--limit", "0"] },
  { program: "backlog", format: "backlog", ready: ["task", "list", "--plain", "--status", "To Do"] },
  { program: "task-master", format: "taskmaster", ready: ["next"] },
];

const TIMEOUT_MS = 120_000;

/** Times each peer that is installed against `ours`, on the same backlog in the peer's own format. */
export function comparePeers(size: number, ours: () => unknown): void {
  const medianOf = (work: () => unknown) => median([time(work), time(work), time(work)]);
  for (const { program, format, setUp, ready, target } of PEERS) {
    if (spawnSync("sh", ["-c", 'command -v "$0"', program]).status !== 0) {
      leaveOut(`the comparison with ${program}`, "it is not on PATH.");
      continue;
    }
    const cwd = dirname(writeBacklog(size, format));
    exec(cwd, "git", "init");
    const call = (args: string[]) => spawnSync(program, args, { cwd, timeout: TIMEOUT_MS, maxBuffer: 2 ** 30 });
    const failure = [...(setUp ? [setUp] : []), ready].map(call).find(({ status }) => status !== 0);
    if (failure) {
      leaveOut(`the comparison with ${program}`, `it did not answer (${failure.error?.message ?? failure.stderr}).`);
      continue;
    }
    const theirs = medianOf(() => call(ready));
    const label = timed(`  times faster than ${program} ${ready.slice(0, 2).join(" ")}`, theirs);
    report(label, theirs / medianOf(ours), "x", target);
  }
}
