import { spawnSync } from "node:child_process";
import { chmodSync, chownSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import Module from "node:module";
import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { CLI, project, Repo, scratch } from "./support/repo.ts";

describe("output", () => {
  test("keeps its order and its end when the reader is slower than the command", () => {
    const repo = project();
    const id = repo.add("Count");
    repo.json("run", "--exec", "seq 30000 | tee numbers", "--verify", "true");
    // The reader takes a byte at a time, so the pipe is full for most of the writes.
    const script = '"$@" | while IFS= read -r line; do echo "$line"; done';
    const args = [process.execPath, CLI, "log", id, "--full"];
    const { stdout } = spawnSync("sh", ["-c", script, "sh", ...args], { cwd: repo.dir, encoding: "utf8" });
    expect(stdout).toMatch(/29999\s+30000/);
    expect(stdout).toBe(repo.run(...args.slice(2)).stdout);
  });

  test.each(["ready", "ready --help"])("of `%s` may go unread, warnings and all", async (command) => {
    const repo = project();
    repo.write(".coppice/tasks/broken.md", "---\ntitle: [\n---\n");
    const { child, ended } = repo.start(...command.split(" "));
    child.stdout.destroy();
    child.stderr.destroy();
    expect((await ended).status).toBe(0);
  });

  test.each([[[]], [["--json"]]])("that nobody reads does not stop a run, with flags %j", async (flags) => {
    const repo = project();
    const id = repo.add("Write");
    const { child, ended } = repo.start("run", "--exec", "echo > made", "--verify", "true", ...flags);
    child.stdout.destroy();
    child.stderr.destroy();
    expect((await ended).status).toBe(0);
    expect(repo.json("show", id).status).toBe("done");
  });
});

describe("the compile cache", () => {
  beforeEach(({ skip }) => skip(!("enableCompileCache" in Module), "it needs Node 22, so .ci/run repeats this on 24"));

  function home() {
    const [cache, temporary] = [scratch(), scratch()];
    const user = new Repo(scratch(), { XDG_CACHE_HOME: cache, TMPDIR: temporary, NODE_COMPILE_CACHE: undefined });
    const start = () => {
      expect(user.run("--version")).toMatchObject({ status: 0, stderr: "" });
      expect(readdirSync(temporary)).toEqual([]);
    };
    return { cache, folder: join(cache, "coppice-compiled"), start };
  }

  test("is kept where only the user can reach it", () => {
    const { folder, start } = home();
    start();
    expect(readdirSync(folder, { recursive: true }).length).toBeGreaterThan(1);
    expect(statSync(folder).mode & 0o777).toBe(0o700);
  });

  test("is done without when its folder cannot be made", () => {
    const { folder, start } = home();
    writeFileSync(folder, "");
    start();
  });

  test("is not used when others can write to it", () => {
    const { folder, start } = home();
    mkdirSync(folder, { recursive: true });
    chmodSync(folder, 0o777);
    start();
    expect(readdirSync(folder)).toEqual([]);
  });

  test.runIf(process.getuid?.() === 0)("is neither made nor used in another user's folder", () => {
    const { cache, folder, start } = home();
    chownSync(cache, 65534, 65534);
    start();
    expect(existsSync(folder)).toBe(false);

    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chownSync(folder, 65534, 65534);
    start();
    expect(readdirSync(folder)).toEqual([]);
  });

  test("is not handed on to agents and checks", () => {
    const repo = project(undefined, { NODE_COMPILE_CACHE: undefined });
    const id = repo.add("Look");
    const unset = "! env | grep ^NODE_COMPILE_CACHE";
    repo.json("run", "--exec", `${unset} && echo > seen`, "--verify", unset, "--retries", "0");
    expect(repo.json("show", id).status).toBe("done");
  });
});
