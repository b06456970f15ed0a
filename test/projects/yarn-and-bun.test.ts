import { join } from "node:path";
import { expect, test } from "vitest";
import { changes, twoPackages } from "./node-samples.ts";
import { expectRun, inFreshClone, installedProject } from "./story.ts";
import { BUN, fromNpm, withManager } from "./tools.ts";

const LIB = "packages/lib/src/index.js";
const renames = {
  command: "cd packages/lib/src; mv index.js main.js",
  failsWith: /Cannot find module|MODULE_NOT_FOUND|NOT_FOUND/,
};

test("Yarn 1 workspaces", async () => {
  const repo = installedProject(
    twoPackages("1.0.0", "postinstall"),
    "yarn install",
    withManager(fromNpm("yarn", "1.22.22")),
  );
  await expectRun(repo, {
    ...changes(LIB, "yarn workspace @sample/lib add", "yarn workspace @sample/lib remove"),
    renames,
  });
  expect(inFreshClone(repo, "yarn install --frozen-lockfile; yarn test")).toMatch(/pass 1/);
});

test("Yarn Berry workspaces, with Plug'n'Play", async () => {
  const repo = installedProject(
    twoPackages("workspace:*", "postinstall"),
    "yarn install --no-immutable",
    withManager(fromNpm("@yarnpkg/cli-dist", "4.19.0")),
  );
  await expectRun(repo, {
    ...changes(LIB, "yarn workspace @sample/lib add", "yarn workspace @sample/lib remove"),
    renames,
  });
  expect(inFreshClone(repo, "yarn install --immutable; yarn test")).toMatch(/pass 1/);
});

test("Bun workspaces", async () => {
  const repo = installedProject(
    twoPackages("workspace:*"),
    "bun install",
    withManager(join(fromNpm(BUN, "1.5.0"), "..", BUN, "bin")),
  );
  await expectRun(repo, { ...changes(LIB, "bun add --cwd packages/lib", "bun remove --cwd packages/lib"), renames });
  expect(inFreshClone(repo, "bun install --frozen-lockfile; bun run test")).toMatch(/pass 1/);
});
