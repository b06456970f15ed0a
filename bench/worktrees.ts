import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { randomId } from "../src/model/ids.ts";
import { shellWords } from "../src/model/text.ts";
import { findRepository } from "../src/platform/git/repository.ts";
import { Supervisor, windUp } from "../src/platform/process/supervisor.ts";
import { stateDirOf } from "../src/platform/project/paths.ts";
import { requireSettings } from "../src/platform/project/settings.ts";
import { Worktree } from "../src/platform/worktrees/worktree.ts";
import { removeWorktrees, Worktrees } from "../src/platform/worktrees/worktrees.ts";
import { report, timed } from "./report.ts";
import { exec, scratch, time } from "./support.ts";

const WORKTREES = 8;

export async function run(): Promise<void> {
  const root = scratch();
  exec(root, "git", "clone", join(import.meta.dirname, ".."), ".");
  const install = () => exec(root, "npm", "ci", "--prefer-offline", "--no-audit", "--no-fund");
  // The first fills npm's cache, so that no figure includes the network.
  install();
  const once = time(install);
  report("One npm ci", once / 1000, " s");
  report("Of that, the project's prepare script", time(() => exec(root, "npm", "run", "prepare")) / 1000, " s");

  const path = process.env.PATH;
  const installs = countInstalls();
  try {
    const first = await prepareWorktrees(root);
    const installed = installs();
    report(timed(`${WORKTREES} worktrees, against one npm ci`, first), first / once, "x", 2.5);
    report(`${WORKTREES} worktrees: installs`, installed, "", 1);
    const second = await prepareWorktrees(root);
    report(timed("A second run, against one npm ci", second), second / once, "x");
    report("A second run: installs", installs() - installed, "", 0);
  } finally {
    process.env.PATH = path;
  }
}

/** Prepares them all at once, as a run does. Returns the milliseconds until the last is ready. */
async function prepareWorktrees(root: string): Promise<number> {
  const supervisor = Supervisor.start(stateDirOf(findRepository(root)), randomId("r"));
  const settings = requireSettings(root);
  const pool = new Worktrees({ root, repository: findRepository(root), settings, supervisor, warn: console.warn });
  const commit = exec(root, "git", "rev-parse", "HEAD").trim();
  const prepare = async (worktree: Worktree) => {
    await worktree.reset({ commit, branches: ["main"] });
    const problem = await worktree.prepare(new AbortController().signal);
    if (problem) throw new Error(problem);
  };
  try {
    const start = performance.now();
    await Promise.all(Array.from({ length: WORKTREES }, (_, index) => prepare(new Worktree(pool, `worker-${index}`))));
    return performance.now() - start;
  } finally {
    await windUp(supervisor, () => removeWorktrees(root, supervisor));
  }
}

/** Puts an `npm` on `PATH` that notes its arguments, and returns a way to ask how often it has installed. */
function countInstalls(): () => number {
  const bin = scratch();
  const log = join(bin, "log");
  const npm = exec(".", "sh", "-c", "command -v npm").trim();
  writeFileSync(log, "");
  writeFileSync(join(bin, "npm"), `#!/bin/sh\necho "$*" >> ${shellWords(log)}\nexec ${shellWords(npm)} "$@"\n`, {
    mode: 0o755,
  });
  process.env.PATH = `${bin}${delimiter}${process.env.PATH}`;
  return () => readFileSync(log, "utf8").match(/^(--\S+ )*(ci|install)\b/gm)?.length ?? 0;
}
