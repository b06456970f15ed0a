import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../../test/support/repo.ts";
import { keepTail } from "../../model/text.ts";
import { endGroup, identify, isAlive } from "./processes.ts";
import { runShell } from "./shell.ts";
import { Tail } from "./tail.ts";

const run = (command, more = {}) =>
  runShell({
    command,
    cwd: scratch(),
    env: { PATH: process.env.PATH },
    signal: new AbortController().signal,
    totalMs: 60_000,
    ...more,
  });

const running = (pid) => isAlive(identify(Number(pid)));

test("gives the status, and both streams in the order written", async () => {
  expect(await run("cat; echo two >&2; echo three; exit 3", { input: "one $(é)\n" })).toEqual({
    ending: "exited",
    status: 3,
    reason: "exited with status 3",
    output: "one $(é)\ntwo\nthree\n",
  });
  expect(await run("kill -9 $$")).toMatchObject({ ending: "exited", status: 137, reason: "was killed by SIGKILL" });
});

test("its streams can be opened by name", async () => {
  expect(await run("cat /dev/stdin > /dev/stderr", { input: "hello" })).toMatchObject({ status: 0, output: "hello" });
});

test("input may be absent, or large and unread", async () => {
  expect(await run("cat")).toMatchObject({ status: 0, output: "" });
  expect(await run("true", { input: "x".repeat(5_000_000) })).toMatchObject({ status: 0 });
});

test("a background child that holds the output is ended, not waited for", async () => {
  const { status, output } = await run("sleep 1000 & echo $!");
  expect(status).toBe(0);
  expect(running(output)).toBe(false);
});

test("a daemon that left the group and holds the output does not hang it", async () => {
  const daemon = `const c = child_process.spawn("sleep", ["1000"], { detached: true, stdio: "inherit" }); c.unref(); c.pid`;
  const { status, output } = await run(`"${process.execPath}" -p '${daemon}'`);
  await endGroup(identify(Number(output)));
  expect(status).toBe(0);
});

test("says which limit stopped it", async () => {
  const silent = await run("sleep 1000", { idleMs: 100 });
  expect(silent).toMatchObject({
    ending: "timed_out",
    status: null,
    reason: "was stopped after being silent for 0.1s",
  });
  const flood = await run("yes", { totalMs: 300 });
  expect(flood).toMatchObject({ ending: "timed_out", reason: "was stopped at its time limit of 0.3s" });
  expect(flood.output.length).toBeLessThan(17_000);
});

test("a limit of months is not reached at once", async () => {
  expect(await run("sleep 0.05", { totalMs: 2 ** 33, idleMs: 2 ** 33 })).toMatchObject({ status: 0 });
});

test("cancelling ends the group, and starts nothing afterwards", async () => {
  const stop = new AbortController();
  const result = await run("sleep 1000 & echo $!; wait", { signal: stop.signal, onOutput: () => stop.abort() });
  expect(result.ending).toBe("cancelled");
  expect(running(result.output)).toBe(false);
  expect(await run("echo ran", { signal: stop.signal })).toMatchObject({ ending: "cancelled", output: "" });
});

test("keeps the very end of a flood", async () => {
  const { output } = await run("yes | head -c 50000000; echo last");
  expect(output).toMatch(/^\[49984005 earlier characters cut\]\n[y\n]+last\n$/);
});

test("does no work unless its start was recorded", async () => {
  const cwd = scratch();
  const onStart = () => {
    throw new Error("disk full");
  };
  await expect(run("touch worked", { cwd, onStart })).rejects.toThrow("disk full");

  const script = `import(${JSON.stringify(join(import.meta.dirname, "shell.ts"))}).then(({ runShell }) => runShell({
    command: "touch worked", cwd: ${JSON.stringify(cwd)}, env: process.env, signal: new AbortController().signal, totalMs: 1e5,
    onStart(leader) { fs.writeSync(1, JSON.stringify(leader)); process.kill(process.pid, "SIGKILL"); } }))`;
  const runner = spawn(process.execPath, ["--import", "tsx", "-e", script]);
  onTestFinished(() => void runner.kill());
  const leader = JSON.parse(await once(runner.stdout, "data"));
  await vi.waitUntil(() => !isAlive(leader), { timeout: 30_000 });
  expect(existsSync(join(cwd, "worked"))).toBe(false);
});

test("names a folder that is missing", async () => {
  const cwd = join(scratch(), "gone");
  await expect(run("true", { cwd })).rejects.toThrow(`Could not start a process in ${cwd}`);
});

test("a tail is the same however its text was divided", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), fc.integer({ min: 1, max: 30 }), (pieces, limit) => {
      const tail = new Tail(limit);
      for (const piece of pieces) tail.add(piece);
      expect(tail.text).toBe(keepTail(pieces.join(""), limit));
    }),
  );
});
