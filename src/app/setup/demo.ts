import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shellWords } from "../../model/text.ts";
import { gitSync } from "../../platform/git/git.ts";
import { SETTINGS_FILE } from "../../platform/project/paths.ts";
import { replaceFile } from "../../platform/store/disk.ts";
import { SAMPLE_FILES, STAND_IN } from "./demo-sample.ts";

/** The sample must work whatever the user's own git settings ask of a commit. */
const GIT_SETTINGS = {
  "user.name": "Coppice demo",
  "user.email": "demo@example.com",
  "commit.gpgSign": "false",
  "core.hooksPath": ".git/hooks",
};

/** Makes a repository with a plan in it, in a new temporary folder. Its settings name a scripted stand-in as the agent. */
export function makeSample(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "coppice-demo-")));
  const [root, standIn] = [join(folder, "readability"), join(folder, "stand-in.mjs")];
  mkdirSync(root);
  writeFileSync(standIn, STAND_IN);
  for (const [path, text] of Object.entries(SAMPLE_FILES)) writeFileSync(join(root, path), text);
  const identity = Object.entries(GIT_SETTINGS).map((setting) => ["config", ...setting]);
  for (const args of [["init", "-b", "main"], ...identity, ["add", "."], ["commit", "-m", "Plan the report"]])
    gitSync(root, args);

  const agents = { "scripted-stand-in": { exec: shellWords(process.execPath, standIn) } };
  // The stand-in is our own script, so the demo asks nothing of the machine.
  const settings = {
    sandbox: "off",
    agents,
    agent: "scripted-stand-in",
    verify: "node --test",
    jobs: 2,
    worktrees: folder,
  };
  replaceFile(join(root, SETTINGS_FILE), JSON.stringify(settings, null, 2));
  return root;
}

export function commitsIn(sample: string): string {
  return gitSync(sample, ["log", "--format=  %h %s"]);
}
