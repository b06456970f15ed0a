import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Every other TypeScript file directly in this folder is a benchmark, and exports `run`. */
export const SUPPORT_FILES = ["main.ts", "packed.ts", "random.ts", "report.ts", "sleepers.ts", "support.ts"];

export const CLI = join(import.meta.dirname, "../dist/cli.cjs");

/** A Node, and the build of the command that it runs. */
export type Build = readonly [node: string, cli: string];

const CHECKOUT: Build = [process.execPath, CLI];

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
  return exec(cwd, ...CHECKOUT, ...args);
}

/** A git repository with one commit, after `coppice init`. */
export function newProject(build = CHECKOUT): string {
  const dir = scratch();
  exec(dir, "git", "init", "-b", "main");
  exec(dir, "git", "config", "user.name", "bench");
  exec(dir, "git", "config", "user.email", "bench@example.com");
  exec(dir, "git", "commit", "--allow-empty", "-m", "Start");
  exec(dir, ...build, "init");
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

/** The time that Node takes to start and do nothing. */
export function timeOfNode(node = process.execPath): number {
  return time(() => exec(".", node, "-e", "0"));
}

/** The median time of `work`, and its ratio to `node -e 0`. The two take turns, so both meet the same load. */
export function againstNode(work: (round: number) => unknown, rounds = 15): { ms: number; ratio: number } {
  const pairs = Array.from({ length: rounds }, (_, round) => ({ node: timeOfNode(), work: time(() => work(round)) }));
  const ms = median(pairs.map((pair) => pair.work));
  return { ms, ratio: ms / median(pairs.map((pair) => pair.node)) };
}

/** The most memory that a command held, in megabytes. */
export function peakMemory(cwd: string, args: string[], [node, cli] = CHECKOUT): number {
  const file = join(scratch(), "kilobytes");
  const save = `fs.writeFileSync(${JSON.stringify(file)}, String(process.resourceUsage().maxRSS))`;
  exec(cwd, node, "-e", `process.on("exit", () => ${save}); require(process.argv[1])`, "--", cli, ...args);
  return Number(readFileSync(file, "utf8")) / 1024;
}
