import { expect, test } from "vitest";
import { changes, onePackage, twoPackages } from "./node-samples.ts";
import { expectRun, inFreshClone, installedProject } from "./story.ts";

test("npm", async () => {
  const repo = installedProject(onePackage(), "npm install");
  await expectRun(repo, {
    unsaved: {
      command: `npm install --no-save isarray@2.0.5; echo 'require("isarray");' >> index.js`,
      failsWith: /Cannot find module 'isarray'/,
    },
    ...changes("index.js", "npm install", "npm uninstall"),
  });
  expect(inFreshClone(repo, `npm ci; npm test; node -p 'require("./index.js").minute'`)).toMatch(/60000\n$/);
});

test("npm workspaces, where one package imports what another builds", async () => {
  const repo = installedProject(twoPackages(), "npm install");
  await expectRun(repo, {
    ...changes("packages/lib/src/index.js", "npm install -w packages/lib", "npm uninstall -w packages/lib"),
    renames: { command: "cd packages/lib/src; mv index.js main.js", failsWith: /Cannot find module/ },
  });
  expect(inFreshClone(repo, `npm ci; npm test; node -p 'require("@sample/app").minute'`)).toMatch(/60000\n$/);
});
