import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../test/support/repo.ts";
import { updateCall } from "./calls.ts";
import { judge } from "./permissions.ts";

function worktree() {
  const dir = scratch();
  for (const folder of ["work/src/deep", "work-other/inner"]) mkdirSync(join(dir, folder), { recursive: true });
  const links = {
    alias: "work",
    "work/in": "src/deep",
    "work/out": "../work-other/inner",
    "work/dangling": "../work-other/new.txt",
    "work/loop": "loop",
  };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(dir, path));
  return dir;
}

const allows = (policy, cwd, ...updates) =>
  judge(updates.reduce(updateCall, undefined), policy, { cwd, mcpServers: [{ name: "coppice" }] }).allowed;

test.each([
  ["a.txt", true],
  ["..dots/new/a.txt", true],
  ["DIR/work/src/a.txt", true],
  ["DIR/alias/a.txt", true],
  ["in/a.txt", true],
  ["../work-other/a.txt", false],
  ["DIR/work-other/a.txt", false],
  ["out/new/a.txt", false],
  ["out/../a.txt", false],
  ["in/../../a.txt", false],
  ["new/../out/a.txt", false],
  ["dangling", false],
  ["loop", false],
  ["~/a.txt", false],
])("an edit to %s is allowed: %s", (path, allowed) => {
  const dir = worktree();
  const edit = { kind: "edit", locations: [{ path: path.replace("DIR", dir) }] };
  expect(allows("worktree", join(dir, "alias"), edit)).toBe(allowed);
});

test("an edit is judged by everything said about it", () => {
  const cwd = join(worktree(), "work");
  expect(allows("worktree", cwd, { kind: "edit" })).toBe(false);
  expect(allows("worktree", cwd, { kind: "edit", rawInput: { file_path: "a" } })).toBe(true);
  expect(allows("worktree", cwd, { kind: "move", locations: [{ path: "a" }, { path: "../b" }] })).toBe(false);
  expect(allows("worktree", cwd, { content: [{ type: "diff", path: "../b" }] })).toBe(false);
  expect(allows("worktree", cwd, { kind: "edit" }, { kind: "other", locations: [{ path: "../b" }] })).toBe(false);
  expect(allows("all", cwd, { kind: "edit", locations: [{ path: "../b" }] })).toBe(true);
});

test.each([
  ["read", "Read a", true],
  ["edit", "coppice_notes", false],
  ["execute", "ls", false],
  ["execute", "mcp.coppice.list_tasks", true],
  ["execute", "mcp.coppice.list_tasks; touch a", false],
  ["execute", `coppice add "Plant ash; water it" --at a.ts#plant -d 'Run $(x)'`, true],
  ["execute", "coppice add a; touch b", false],
  ["execute", 'coppice add "$(touch b)"', false],
  ["execute", "coppice list > b", false],
  ["execute", "coppice setup gemini", false],
  ["other", "coppice_list_tasks", true],
  ["other", "mcp__another__delete", false],
])("read-only allows the %s call %j: %s", (kind, title, allowed) => {
  expect(allows("read-only", scratch(), { kind, title })).toBe(allowed);
});

test.each([
  [{ is_mcp_tool_call: true }, "coppice", true],
  [{ is_mcp_tool_call: true }, "another", false],
  [{}, "coppice", false],
])("Codex's call with %j to the server %s is allowed when read-only: %s", (_meta, server, allowed) => {
  const announced = { kind: "execute", title: "coppice: add_task", rawInput: { server }, _meta };
  expect(allows("read-only", scratch(), announced, { status: "pending" })).toBe(allowed);
});
