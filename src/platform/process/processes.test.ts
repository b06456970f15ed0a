import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { processTable, psTable } from "./process-table.ts";
import { endGroup, identify, isAlive } from "./processes.ts";

/** The script prints the id of one of its members when it is ready. */
async function group(script) {
  const child = spawn("/bin/sh", ["-c", script], { detached: true });
  const leader = identify(child.pid);
  const exited = once(child, "exit");
  onTestFinished(() => endGroup(leader, 0));
  const member = identify(Number(await once(child.stdout, "data")));
  return { child, leader, member, exited };
}

test("a process is alive until it exits, and only under its own start time", async () => {
  const { leader, child, exited } = await group("echo $$; read _");
  expect(isAlive(leader)).toBe(true);
  expect(isAlive({ ...leader, started: `${leader.started}0` })).toBe(false);
  child.stdin.end();
  await exited;
  expect(isAlive(leader)).toBe(false);
  expect(isAlive(identify(leader.pid))).toBe(false);
});

test("a zombie is dead", async () => {
  const { member } = await group("sleep 0.2 & echo $!; exec sleep 100");
  await vi.waitUntil(() => processTable.find(member.pid).zombie, { timeout: 30_000 });
  expect(isAlive(member)).toBe(false);
});

test("ends members that are left after the leader exited", async () => {
  const { leader, member, exited } = await group("sleep 100 & echo $!");
  await exited;
  expect(isAlive(member)).toBe(true);
  await endGroup(leader);
  expect(isAlive(member)).toBe(false);
});

test("asks first, even a stopped process, and kills one that will not go", async () => {
  const polite = await group("trap 'exit 7' TERM; echo $$; read _");
  polite.child.kill("SIGSTOP");
  await endGroup(polite.leader, 60_000);
  expect(await polite.exited).toEqual([7, null]);

  const stubborn = await group("trap '' TERM; echo $$; read _");
  await endGroup(stubborn.leader, 20);
  expect(await stubborn.exited).toEqual([null, "SIGKILL"]);
});

test("spares a group whose id was recorded for another process, boot or container", async () => {
  const { leader, member, child, exited } = await group("sleep 100 & echo $!; read _");
  await endGroup({ ...leader, started: `${leader.started}0` });
  await endGroup({ ...leader, namespace: "another container's" });
  expect(isAlive(leader)).toBe(true);
  child.stdin.end();
  await exited;
  await endGroup({ ...leader, started: `earlier-${leader.started}` });
  expect(isAlive(member)).toBe(true);
});

test("ps, which macOS relies on, agrees with this system's table", async () => {
  const { leader, member } = await group("sleep 100 & echo $!; read _");
  const expected = { pid: member.pid, parent: leader.pid, group: leader.pid, zombie: false };
  expect(processTable.find(member.pid)).toMatchObject(expected);
  expect(psTable.find(member.pid)).toEqual({ ...expected, started: expect.stringMatching(/\d\d:\d\d:\d\d \d{4}$/) });
  expect(psTable.all()).toContainEqual(expect.objectContaining(expected));
});
