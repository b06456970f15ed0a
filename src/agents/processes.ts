import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../model/errors.ts";
import type { ProcessIdentity } from "../model/process.ts";
import { type ProcessEntry, processTable } from "./process-table.ts";

const GRACE_MS = 3000;

let boot: string | undefined;

/** A process that has already gone gets an identity that is never alive. */
export function identify(pid: number): ProcessIdentity {
  return { host: hostname(), pid, started: stamp(processTable.find(pid)) };
}

/** A process on another host counts as alive, since there is no way to tell from here. */
export function isAlive({ host, pid, started }: ProcessIdentity): boolean {
  if (host !== hostname()) return true;
  const entry = processTable.find(pid);
  return entry !== undefined && !entry.zombie && stamp(entry) === started;
}

/** Ends the group that this process leads, or led before it exited: TERM, then KILL for what outlasts the grace. */
export async function endGroup(leader: ProcessIdentity, graceMs = GRACE_MS): Promise<void> {
  if (!stillNamesGroup(leader)) return;
  // A stopped process acts on TERM only once it continues.
  for (const signal of ["SIGTERM", "SIGCONT"] as const) signalGroup(leader.pid, signal);
  if (await emptiesWithin(leader.pid, graceMs)) return;
  signalGroup(leader.pid, "SIGKILL");
  await emptiesWithin(leader.pid, GRACE_MS);
}

/** The system gives out no id that a group still has, so a different process under this one means the group is over. */
function stillNamesGroup({ host, pid, started }: ProcessIdentity): boolean {
  // To `kill`, groups 0 and 1 mean "my own" and "everything".
  if (host !== hostname() || pid <= 1 || !started.startsWith(stamp()) || !signalGroup(pid, 0)) return false;
  const holder = processTable.find(pid);
  return holder === undefined || stamp(holder) === started;
}

async function emptiesWithin(group: number, limitMs: number): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  for (let pause = 2; performance.now() < deadline; pause = Math.min(pause * 2, 100)) {
    await sleep(pause);
    if (!signalGroup(group, 0)) return true;
    // Zombies answer a signal too, and in a container nothing may ever collect them.
    if (!processTable.all().some((entry) => entry.group === group && !entry.zombie)) return true;
  }
  return false;
}

/** Whether any member could be reached. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch (error) {
    if (hasCode(error, "ESRCH", "EPERM")) return false;
    throw error;
  }
}

function stamp(entry?: ProcessEntry): string {
  boot ??= processTable.boot();
  return `${boot}/${entry?.started ?? ""}`;
}
