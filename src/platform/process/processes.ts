import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../model/errors.ts";
import type { ProcessIdentity } from "../../model/process.ts";
import { type ProcessEntry, processTable } from "./process-table.ts";

export const GROUP_VARIABLE = "COPPICE_GROUP";

const GRACE_MS = 3000;

let boot: string | undefined;

/** A process that has already gone gets an identity that is never alive. */
export function identify(pid: number): ProcessIdentity {
  return { namespace: processTable.namespace(), pid, started: stamp(processTable.find(pid)) };
}

export function isAlive(identity: ProcessIdentity): boolean {
  const entry = isFromHere(identity) ? processTable.find(identity.pid) : undefined;
  return entry !== undefined && !entry.zombie && stamp(entry) === identity.started;
}

/** Ends the group that this process leads, or led before it exited: TERM, then KILL for what outlasts the grace. */
export async function endGroup(leader: ProcessIdentity, graceMs = GRACE_MS): Promise<void> {
  if (stillNamesGroup(leader)) await terminate(leader.pid, graceMs);
}

/**
 * Ends an agent's group and, on Linux, the groups that its members went on to start. Agents give each shell command
 * a group of its own, and leave behind what it put in the background. Those are known by the mark that they inherit.
 */
export async function endAgent(leader: ProcessIdentity, graceMs = GRACE_MS): Promise<void> {
  await endGroup(leader, graceMs);
  await endStrays(leader, graceMs);
}

/** Ends the groups, other than its own, that descend from this leader. */
export async function endStrays(leader: ProcessIdentity, graceMs = GRACE_MS): Promise<void> {
  if (!isFromHere(leader)) return;
  const strays = processTable.marked(`${GROUP_VARIABLE}=${markOf(leader)}`, leader.started.slice(stamp().length));
  const groups = new Set(strays.map(({ group }) => group).filter((group) => group !== leader.pid));
  await Promise.all([...groups].map((group) => terminate(group, graceMs)));
}

/** The value of `GROUP_VARIABLE` in everything that descends from this leader. */
export function markOf({ pid, started }: ProcessIdentity): string {
  return `${started}/${pid}`;
}

async function terminate(group: number, graceMs: number): Promise<void> {
  // A stopped process acts on TERM only once it continues.
  for (const signal of ["SIGTERM", "SIGCONT"] as const) signalGroup(group, signal);
  if (await emptiesWithin(group, graceMs)) return;
  signalGroup(group, "SIGKILL");
  await emptiesWithin(group, GRACE_MS);
}

function isFromHere({ namespace = processTable.namespace(), started }: ProcessIdentity): boolean {
  return namespace === processTable.namespace() && started.startsWith(stamp());
}

/** The system gives out no id that a group still has, so a different process under this one means the group is over. */
function stillNamesGroup(leader: ProcessIdentity): boolean {
  if (!isFromHere(leader) || !signalGroup(leader.pid, 0)) return false;
  const holder = processTable.find(leader.pid);
  return holder === undefined || stamp(holder) === leader.started;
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
  // To `kill`, groups 0 and 1 mean "my own" and "everything".
  if (group <= 1) return false;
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
