import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFailed, onTestFinished } from "vitest";

export const CLI = join(import.meta.dirname, "../../dist/cli.cjs");

/** A folder that is removed when the test ends. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "coppice-test-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Drives git and the built command in one folder. */
export class Repo {
  constructor(dir, env = {}, cli = CLI) {
    this.dir = dir;
    this.cli = cli;
    this.env = { ...process.env, ...env };
  }

  path(...parts) {
    return join(this.dir, ...parts);
  }

  read(path) {
    return readFileSync(this.path(path), "utf8");
  }

  write(path, text, options?) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), text, options);
  }

  git(...args) {
    return execFileSync("git", args, { cwd: this.dir, encoding: "utf8", stdio: "pipe" }).trim();
  }

  commit(message = "Change") {
    this.git("add", "-A");
    this.git("commit", "--allow-empty", "-m", message);
    return this.git("rev-parse", "HEAD");
  }

  /** Runs `coppice` to its end, whatever its exit status. */
  run(...args) {
    const options = { cwd: this.dir, env: this.env, encoding: "utf8", maxBuffer: 2 ** 30, timeout: 110_000 } as const;
    return spawnSync(process.execPath, [this.cli, ...args], options);
  }

  /** Runs `coppice --json`, which must succeed. */
  json(...args) {
    const { status, stdout, stderr } = this.run("--json", ...args);
    if (status !== 0) throw new Error(`coppice ${args.join(" ")} exited ${status}\n${stderr}\n${stdout}`);
    return JSON.parse(stdout);
  }

  /** Runs `coppice --json`, which must fail, and returns the error. */
  error(...args) {
    const { status, stdout, stderr } = this.run("--json", ...args);
    if (status === 0) throw new Error(`coppice ${args.join(" ")} succeeded\n${stdout}`);
    return { status, ...JSON.parse(stderr.trim().split("\n").at(-1)).error };
  }

  add(title, ...flags) {
    return this.json("add", title, ...flags).id;
  }

  /** Starts `coppice` without waiting. `printed` resolves once either stream has matched. */
  start(...args) {
    const child = spawn(process.execPath, [this.cli, ...args], { cwd: this.dir, env: this.env });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    // A test that times out would not otherwise show what it was waiting for.
    onTestFailed(() => console.error(`coppice ${args.join(" ")}\n${output.stderr.slice(-4000)}`));
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
        child.emit("printed");
      });
    }
    const ended = once(child, "close").then(([status, signal]) => ({ status, signal, ...output }));
    const printed = async (pattern) => {
      for (let over = false; ; ) {
        const match = (output.stdout + output.stderr).match(pattern);
        if (match) return match;
        if (over) throw new Error(`Ended without printing ${pattern}:\n${output.stdout}${output.stderr}`);
        over = await Promise.race([once(child, "printed").then(() => false), ended.then(() => true)]);
      }
    };
    return { child, ended, printed };
  }
}

/** A git repository on `main`, with these files in its first commit. */
export function gitRepo(files = { "README.md": "# Sample\n" }, env = {}) {
  const repo = new Repo(scratch(), env);
  repo.git("init", "-b", "main");
  repo.write(".git/config", "[user]\n\tname = tester\n\temail = tester@example.com\n", { flag: "a" });
  for (const [path, text] of Object.entries(files)) repo.write(path, text);
  repo.commit("Start");
  return repo;
}

/** The same, after `coppice init`. */
export function project(files?, env?) {
  const repo = gitRepo(files, env);
  repo.json("init");
  return repo;
}
