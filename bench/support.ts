import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Every other file directly in this folder is a benchmark, and exports `run`. */
export const SUPPORT_FILES = ["main.ts", "support.ts", "sleepers.ts"];

export const CLI = join(import.meta.dirname, "../dist/cli.cjs");

/** A folder that is removed when the benchmarks end. */
export function scratch(): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "coppice-bench-")));
  process.setMaxListeners(0).on("exit", () => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function exec(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd, encoding: "utf8", maxBuffer: 2 ** 30, stdio: "pipe" });
}

export function coppice(cwd: string, ...args: string[]): string {
  return exec(cwd, process.execPath, CLI, ...args);
}

/** A git repository with one commit, after `coppice init`. */
export function newProject(): string {
  const dir = scratch();
  exec(dir, "git", "init", "-b", "main");
  exec(dir, "git", "config", "user.name", "bench");
  exec(dir, "git", "config", "user.email", "bench@example.com");
  exec(dir, "git", "commit", "--allow-empty", "-m", "Start");
  coppice(dir, "init");
  return dir;
}

/** Writes the shared synthetic backlog in these formats, a folder for each, and returns their parent. */
export function syntheticBacklog(size: number, ...formats: string[]): string {
  const generator = join(import.meta.dirname, "../../shared/bench/backlog.mjs");
  if (!existsSync(generator)) throw new Error("This benchmark needs ../shared/bench/backlog.mjs beside the checkout.");
  const dir = scratch();
  exec(dir, process.execPath, realpathSync(generator), `${size}`, dir, formats.join(","));
  return dir;
}

/** In milliseconds. */
export function time(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** The median time of `work`, and its ratio to `node -e 0`. The two take turns, so both meet the same load. */
export function againstNode(work: (round: number) => unknown, rounds = 15): { ms: number; ratio: number } {
  const pairs = Array.from({ length: rounds }, (_, round) => ({
    node: time(() => exec(".", process.execPath, "-e", "0")),
    work: time(() => work(round)),
  }));
  const ms = median(pairs.map((pair) => pair.work));
  return { ms, ratio: ms / median(pairs.map((pair) => pair.node)) };
}

/** The most memory that a command held, in megabytes. */
export function peakMemory(cwd: string, ...args: string[]): number {
  const report = "process.on('exit', () => require('fs').writeSync(1, '\\n' + process.resourceUsage().maxRSS))";
  const script = `${report}; require(process.argv[1])`;
  return (
    Number(
      exec(cwd, process.execPath, "-e", script, "--", CLI, ...args)
        .split("\n")
        .at(-1),
    ) / 1024
  );
}

/** Prints one figure beside its target, which is an upper bound unless it says `atLeast`. */
export function report(what: string, value: number, unit: string, target?: number | { atLeast: number }): void {
  const figure = `${what.padEnd(58)} ${`${value.toFixed(value < 100 ? 2 : 0)}${unit}`.padStart(10)}`;
  if (target === undefined) console.log(figure);
  else if (typeof target === "number")
    console.log(`${figure}  ${value <= target ? "within" : "MISSES"} ${target}${unit}`);
  else console.log(`${figure}  ${value >= target.atLeast ? "reaches" : "MISSES"} ${target.atLeast}${unit}`);
}
