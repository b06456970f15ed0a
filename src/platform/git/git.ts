import { resolve } from "node:path";
import { CoppiceError, hasCode } from "../../model/errors.ts";
import { REPOSITORY_VARIABLES } from "../process/withheld.ts";
import { overridesOf, trustedGitDirOf } from "./trusted-git-dir.ts";

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  timeoutMs?: number;
}

export interface GitResult {
  ok: boolean;
  bytes: Buffer;
  /** Without its last newline. */
  stdout: string;
  stderr: string;
}

/** Coppice's own housekeeping is no event for the user's hooks, and no time to collect garbage or learn merges. */
export const QUIETLY = [
  "core.hooksPath=/dev/null",
  "maintenance.auto=false",
  "rerere.enabled=false",
  "core.fsmonitor=false",
].flatMap((setting) => ["-c", setting]);

/** What git says when it reads the list of worktrees just as another git is adding one. */
const WORKTREE_RACE = /failed to read .*commondir/;

const REMOTE_COMMANDS = new Set(["fetch", "push", "ls-remote", "clone", "lfs"]);
const MOST_BRIEF_INPUT = 16 * 1024;
const MOST_BYTES = 1024 ** 3;
const TIMEOUT_MS = 10 * 60_000;
const NOT_FOUND = 127;

/** Runs git and reports how it ended. Only a missing git rejects. */
export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const start = isBrief(args, options) ? runGitBriefly : execGit;
  const result = await start(cwd, args, options);
  return !result.ok && WORKTREE_RACE.test(result.stderr) ? start(cwd, args, options) : result;
}

/** One that reaches a remote or a signer may leave a connection or an agent running, which holds its output open. */
function isBrief(args: string[], { input = "", timeoutMs }: GitOptions): boolean {
  return timeoutMs === undefined && input.length <= MOST_BRIEF_INPUT && !args.some((arg) => REMOTE_COMMANDS.has(arg));
}

async function runGitBriefly(cwd: string, args: string[], { env, input }: GitOptions): Promise<GitResult> {
  const { runBriefly } = await import("../process/starter.ts");
  const { status, stdout, stderr } = await runBriefly({
    command: ["git", ...placeOf(resolve(cwd)), ...args],
    ...{ env: gitEnvironment(), extraEnv: env, input, timeoutMs: TIMEOUT_MS, mostBytes: MOST_BYTES },
  });
  if (status === NOT_FOUND) throw gitMissing();
  return toResult(status === 0, stdout, stderr);
}

function execGit(cwd: string, args: string[], options: GitOptions): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = processes().execFile(
      "git",
      [...placeOf(cwd), ...args],
      spawnOptions(options),
      (error, stdout, stderr) => {
        if (hasCode(error, "ENOENT")) reject(gitMissing());
        else resolve(toResult(!error, stdout, stderr));
      },
    );
    // Git may exit without reading its input; its exit status tells the story.
    child.stdin?.on("error", () => {}).end(options.input);
  });
}

export function tryGitSync(cwd: string, args: string[], options: GitOptions = {}): GitResult {
  const { error, status, stdout, stderr } = processes().spawnSync("git", [...placeOf(cwd), ...args], {
    ...spawnOptions(options),
    input: options.input === undefined ? undefined : Buffer.from(options.input),
  });
  if (hasCode(error, "ENOENT")) throw gitMissing();
  return toResult(status === 0, stdout, stderr);
}

/** Runs git and returns its output, or throws with what git said. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return outputOf(await tryGit(cwd, args, options), args);
}

export function gitSync(cwd: string, args: string[], options?: GitOptions): string {
  return outputOf(tryGitSync(cwd, args, options), args);
}

/** The entries of `-z` output. */
export function splitNul(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** A git command that takes its paths, literally, from standard input with a NUL between each. */
export function fromStandardInput(...command: string[]): string[] {
  return ["--literal-pathspecs", ...command, "--pathspec-from-file=-", "--pathspec-file-nul"];
}

/** The `.git` in one of Coppice's worktrees is the agent's, and its settings could make git run anything. */
function placeOf(cwd: string): string[] {
  const gitDir = trustedGitDirOf(cwd);
  if (!gitDir) return ["-C", cwd];
  const settings = ["diff.ignoreSubmodules=all", `include.path=${overridesOf(gitDir)}`].flatMap((each) => ["-c", each]);
  return ["-C", cwd, `--git-dir=${gitDir}`, `--work-tree=${cwd}`, ...settings];
}

/** Loaded on first use, since most commands never start git. */
function processes(): typeof import("node:child_process") {
  return process.getBuiltinModule("node:child_process");
}

function spawnOptions({ env, timeoutMs = TIMEOUT_MS }: GitOptions) {
  return {
    env: { ...gitEnvironment(), ...env },
    encoding: "buffer",
    maxBuffer: MOST_BYTES,
    timeout: timeoutMs,
  } as const;
}

function gitEnvironment(): NodeJS.ProcessEnv {
  const inherited = { ...process.env };
  for (const name of REPOSITORY_VARIABLES) delete inherited[name];
  return { ...inherited, GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0" };
}

function toResult(ok: boolean, bytes: Buffer, stderr: Buffer): GitResult {
  return {
    ok,
    bytes,
    get stdout() {
      return bytes.toString().replace(/\n$/, "");
    },
    stderr: stderr.toString().trim(),
  };
}

function outputOf(result: GitResult, args: string[]): string {
  if (result.ok) return result.stdout;
  throw new CoppiceError(
    "git",
    `git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg))} failed: ${result.stderr || result.stdout || "it gave no reason"}`,
  );
}

function gitMissing(): CoppiceError {
  return new CoppiceError("git", "Coppice needs git, and there is none on PATH. Install git and try again.");
}
