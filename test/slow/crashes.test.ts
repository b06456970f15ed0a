import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, project, scratch } from "../support/repo.ts";

const support = (name) => join(import.meta.dirname, "../support", name);

/** The kill arrives some way into whichever write comes next. */
async function killedAfter(repo, writes) {
  const child = spawn(process.execPath, [support("busy-writer.mjs")], {
    cwd: repo.dir,
    stdio: ["ignore", "pipe", "inherit"],
  });
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
    if (output.split("\n").length > writes) setTimeout(() => child.kill("SIGKILL"), writes % 5);
  });
  expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
  return output.trim().split("\n");
}

test("kill -9 during writes leaves no lock and no half-made task, and loses nothing acknowledged", async () => {
  const repo = project();
  const acknowledged = [];
  for (let writes = 1; writes <= 12; writes += 2) {
    acknowledged.push(...(await Promise.all([killedAfter(repo, writes), killedAfter(repo, writes + 1)])).flat());
  }

  const tasks = repo.json("export");
  const stored = tasks.flatMap(({ id, labels, notes, status }) => [
    `${id} added`,
    labels.length > 0 && `${id} edited`,
    notes.length > 0 && `${id} noted`,
    status === "done" && `${id} done`,
  ]);
  expect(stored).toEqual(expect.arrayContaining(acknowledged));
  for (const { title, description, status, history } of tasks) {
    expect([title, description.length]).toEqual(["Whole", 9999]);
    expect(history.some(({ to }) => to === "done")).toBe(status === "done");
  }
  expect(repo.json("doctor").filter(({ kind }) => kind !== "orphan_file")).toEqual([]);
});

function expectNothingLost(output) {
  const { rounds, description, tasks, findings } = JSON.parse(output);
  const [target, ...added] = tasks;
  const acknowledged = (command) => rounds.filter((round) => round[command] === "ok").map(({ name }) => name);
  const refusals = rounds.flatMap(({ add, edit, note }) => [add, edit, note]).filter((said) => said !== "ok");

  expect(refusals.length).toBeGreaterThan(3);
  for (const said of refusals)
    expect(JSON.parse(said).error).toEqual({ code: "storage", message: expect.stringContaining("disk space") });
  expect(rounds.at(-1)).toMatchObject({ add: "ok", edit: "ok", note: "ok" });
  expect(added.map((task) => [task.title, task.description])).toEqual(
    acknowledged("add").map((name) => [name, description]),
  );
  expect(target.labels).toEqual(acknowledged("edit"));
  expect(target.notes.map(({ text }) => text)).toEqual(acknowledged("note"));
  expect(findings).toEqual([]);
}

test("when files cannot grow, each write is either whole or refused", () => {
  expectNothingLost(execFileSync(process.execPath, [support("full-disk.mjs"), CLI, "ulimit"], { cwd: scratch() }));
});

test("the same holds on a file system that is really full", ({ skip }) => {
  const dir = scratch();
  const inSmallDisk = (...command) =>
    spawnSync("unshare", [
      "-rm",
      "sh",
      "-c",
      'mount -t tmpfs -o size=4m small "$0" && cd "$0" && exec "$@"',
      dir,
      ...command,
    ]);
  skip(inSmallDisk("true").status !== 0, "this system does not let a user mount a private file system");
  const { stdout, stderr } = inSmallDisk(process.execPath, support("full-disk.mjs"), CLI, "tmpfs");
  expect(`${stderr}`).toBe("");
  expectNothingLost(stdout);
});
