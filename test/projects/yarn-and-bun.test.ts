import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { changes, twoPackages } from "./node-samples.ts";
import { expectRun, inFreshClone, installedProject } from "./story.ts";
import { fromNpm, pathWith } from "./tools.ts";

const LIB = "packages/lib/src/index.js";
const renames = {
  command: "cd packages/lib/src; mv index.js main.js",
  failsWith: /Cannot find module|MODULE_NOT_FOUND|NOT_FOUND/,
};

// The `bun` package chooses among these in an install script.
const BUN = `@oven/bun-${process.platform}-${process.arch.replace("arm64", "aarch64")}`;

/** These managers do not read all of npm's settings, so they are told how it reaches its registry. */
function withManager(folder) {
  const { registry, cafile } = JSON.parse(execFileSync("npm", ["config", "list", "--json"], { encoding: "utf8" }));
  return {
    PATH: pathWith(folder),
    npm_config_registry: registry,
    YARN_NPM_REGISTRY_SERVER: registry,
    NODE_EXTRA_CA_CERTS: cafile ?? undefined,
  };
}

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
