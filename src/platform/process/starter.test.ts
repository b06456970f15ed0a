import fc from "fast-check";
import { expect, test } from "vitest";
import { processTable } from "./process-table.ts";
import { runBriefly } from "./starter.ts";

const run = (command, more = {}) =>
  runBriefly({ command, env: process.env, timeoutMs: 60_000, mostBytes: 1 << 24, ...more });
const sh = (script, more) => run(["sh", "-c", script], more);

test("any bytes reach the program, and come back, as they are", async () => {
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 300 }), async (input) => {
      expect((await run(["cat"], { input })).stdout).toEqual(Buffer.from(input));
    }),
  );
});

test("arguments and variables stay text", async () => {
  const texts = fc.string({ unit: fc.constantFrom(..."a é'\"\\$`\n;&|*%-(~#=") });
  await fc.assert(
    fc.asyncProperty(texts, texts, async (argument, VALUE) => {
      const command = ["sh", "-c", 'printf %s "$1"; printf %s "$VALUE" >&2', "sh", argument];
      const { stdout, stderr } = await run(command, { extraEnv: { VALUE } });
      expect([`${stdout}`, `${stderr}`]).toEqual([argument, VALUE]);
    }),
  );
});

test("one shell serves programs in turn, and each has its own status, output and environment", async () => {
  const first = await sh("echo $PPID; exit 3", { extraEnv: { LEFT: "over" }, input: "unread" });
  const second = await sh("echo $PPID$LEFT; cat");
  expect([first.status, second.status, `${second.stdout}`]).toEqual([3, 0, `${first.stdout}`]);
  expect(`${(await sh("echo $NEW", { env: { ...process.env, NEW: "seen" } })).stdout}`).toBe("seen\n");
  expect((await run(["no-such-program"])).status).toBe(127);
  expect((await sh("head -c 3000000 /dev/zero")).stdout.length).toBe(3_000_000);
});

test("Ctrl-C between programs fails none", async () => {
  process.kill(Number((await sh("echo $PPID")).stdout), "SIGINT");
  expect((await run(["true"])).status).toBe(0);
});

test("a program that takes too long or prints too much is ended", async () => {
  const slow = await sh("echo $$; exec sleep 600", { timeoutMs: 1000 });
  expect(slow.status).toBeNull();
  await expect.poll(() => processTable.find(Number(slow.stdout))?.zombie ?? true).toBe(true);
  expect((await run(["yes"], { mostBytes: 100_000 })).status).toBeNull();
});
