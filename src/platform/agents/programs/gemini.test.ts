import { expect, test } from "vitest";
import { Repo, scratch } from "../../../../test/support/repo.ts";
import { arrange } from "./gemini.ts";

const HOOKS = ".gemini/settings.json";

test.each([
  ['{"HOME/code/app": "TRUST_FOLDER"}', HOOKS, true],
  ['\ufeff{\r\n  // Mine\r\n  "HOME/code/other": "TRUST_PARENT"\r\n}', HOOKS, true],
  ['{"HOME/code": "TRUST_FOLDER", "HOME/code/app": "DO_NOT_TRUST"}', "README.md", false],
  ['{"HOME/code/ap": "TRUST_FOLDER"}', HOOKS, false],
  ["", "GEMINI.md", true],
  ["{}", ".gemini/styleguide.md", true],
  ["{}", ".env", false],
])("with the rules %j, a worktree that has %s is trusted: %s", async (rules, file, isTrusted) => {
  const home = new Repo(scratch());
  home.write(".gemini/trustedFolders.json", rules.replaceAll("HOME", home.dir));
  home.write(`worktree/${file}`, "");
  const { env } = await arrange({
    cwd: home.path("worktree"),
    checkout: home.path("code/app"),
    env: { HOME: home.dir },
  });
  expect(env?.GEMINI_CLI_TRUST_WORKSPACE === "true").toBe(isTrusted);
});
