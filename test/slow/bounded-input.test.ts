import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { CLI, project } from "../support/repo.ts";

function inShell(repo, line) {
  const script = `coppice() { "${process.execPath}" "${CLI}" --json "$@"; }; ${line}`;
  return spawnSync("bash", ["-c", script], { cwd: repo.dir, encoding: "utf8" });
}

test.each([
  ["yes | coppice add Big --body-file -", 1],
  ["yes | coppice add Big --body-file /dev/stdin", 1],
  ["coppice add Big --body-file <(yes)", 1],
  ["coppice add Big --body-file /dev/zero", 1],
  ["yes | coppice plan -", 1],
  ["coppice import /dev/zero", 500],
  ["mkdir .tickets; ln -s /dev/zero .tickets/a-1.md; coppice import .tickets", 500],
])("endless input is refused: %s", (line, mebibytes) => {
  const { status, stderr } = inShell(project(), line);
  expect(status).not.toBe(0);
  expect(stderr).toContain(`over the limit of ${mebibytes} MiB`);
});

test.each(["-", "/dev/stdin"])("text that comes in pieces through %s is read whole", async (name) => {
  const repo = project();
  const text = "é登".repeat(100_000);
  const { child, ended } = repo.start("--json", "add", "Task", "--body-file", name);
  child.stdin.end(text);
  expect(repo.json("show", JSON.parse((await ended).stdout).id).description).toBe(text);
});

test("a plan is imported from a pipe", () => {
  const { stdout } = inShell(project(), "coppice import <(echo '- [ ] One')");
  expect(JSON.parse(stdout)).toMatchObject({ added: 1 });
});

test("a task's file that becomes a link to a device does not stall a command", () => {
  const repo = project();
  const id = repo.add("Task");
  symlinkSync("/dev/zero", repo.path("endless"));
  expect(inShell(repo, `mv endless .coppice/tasks/${id}.md; coppice show ${id}`).status).toBe(1);
});
