import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { shellWords } from "../../../model/text.ts";
import { gitSync } from "../../../platform/git/git.ts";
import { importPath } from "../../../tracking/importers/import.ts";
import { openWorkspace } from "../../../tracking/sync/open.ts";
import { initProject } from "../../../tracking/tasks/init.ts";
import { invocation, subcommand } from "../command.ts";
import { SAMPLE_FILES, STAND_IN } from "../demo/sample.ts";
import { paint } from "../output.ts";
import { showRun } from "./run.ts";

/** The sample must work whatever the user's own git settings ask of a commit. */
const GIT_SETTINGS = {
  "user.name": "Coppice demo",
  "user.email": "demo@example.com",
  "commit.gpgSign": "false",
  "core.hooksPath": ".git/hooks",
};

export function register(program: Command): void {
  subcommand(program, "demo", "watch a run on a sample repository, with no key or account", "demo").action(demo);
}

async function demo(this: Command): Promise<void> {
  const { out, options } = invocation(this);
  const say = (...lines: string[]) => out.json || out.print(lines);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "coppice-demo-")));
  const sample = makeSample(join(folder, "readability"));
  writeFileSync(join(folder, "stand-in.mjs"), STAND_IN);
  say(
    `${paint("bold", "Coppice demo")}, in ${sample}`,
    "The agent is a scripted stand-in, not a model. The worktrees, checks and commits are real.",
    "",
    ...(SAMPLE_FILES["PLAN.md"] ?? "").split("\n").map((line) => paint("dim", `  ${line}`.trimEnd())),
  );

  const workspace = await openWorkspace({ ...options, cwd: sample }, { create: true });
  try {
    initProject(workspace);
    importPath(workspace, "PLAN.md", {});
    const agents = { "scripted-stand-in": { exec: shellWords(process.execPath, join(folder, "stand-in.mjs")) } };
    const settings = { agents, agent: "scripted-stand-in", verify: "node --test", jobs: 2, worktrees: folder };
    await showRun({ workspace, out }, { settings });
  } finally {
    workspace.db.close();
  }
  say(
    "",
    gitSync(sample, ["log", "--format=  %h %s"]),
    "",
    "In your own repository:",
    "  coppice init",
    "  coppice import path/to/tasks.md",
    '  coppice run --agent claude --verify "npm test"',
  );
}

function makeSample(root: string): string {
  mkdirSync(root);
  for (const [path, text] of Object.entries(SAMPLE_FILES)) writeFileSync(join(root, path), text);
  const settings = Object.entries(GIT_SETTINGS).map((setting) => ["config", ...setting]);
  for (const args of [["init", "-b", "main"], ...settings, ["add", "."], ["commit", "-m", "Plan the report"]])
    gitSync(root, args);
  return root;
}
