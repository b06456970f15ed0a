import { join } from "node:path";
import { expect, test } from "vitest";
import { confinedProject } from "../support/confined.ts";
import { privateRegistry } from "../support/private-registry.ts";
import { summaryOf, writeTasks } from "../support/run.ts";
import { changes, twoPackages } from "./node-samples.ts";
import { expectRun, inFreshClone, installedProject } from "./story.ts";
import { BUN, fromNpm, pathWith, withManager } from "./tools.ts";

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

test("Yarn 1 has a cache for each worktree, and each gets the private packages", async () => {
  const { address, integrity, npmrc } = await privateRegistry();
  const files = {
    "package.json": JSON.stringify({ private: true, dependencies: { "secret-sauce": "1.0.0" } }),
    "yarn.lock": `secret-sauce@1.0.0:\n  version "1.0.0"\n  resolved "http:${address}sauce.tgz"\n  integrity ${integrity}\n`,
    ".gitignore": "node_modules\n",
  };
  const { repo, home } = confinedProject({ setup: "yarn install" }, files, {
    PATH: pathWith(fromNpm("yarn", "1.22.22")),
  });
  for (const name of Object.keys(repo.env)) if (/^npm_/i.test(name)) delete repo.env[name];
  home.write(".npmrc", `${npmrc}always-auth=true\n`);
  home.write(".yarnrc", `registry "http:${address}"\n`);
  writeTasks(repo, { a: {}, b: {} });

  const exec = "test -d node_modules/secret-sauce && yarn -s cache dir > $COPPICE_TASK_ID.txt";
  const summary = summaryOf(await repo.start("run", "--json", "-j", "2", "--exec", exec).ended);
  expect(summary, summary.stderr).toMatchObject({ status: 0, attempts: 2 });
  expect(repo.read("a.txt")).not.toBe(repo.read("b.txt"));
});

test("a package that an agent adds joins a Yarn Berry cache that is committed", async () => {
  const files = {
    "package.json": JSON.stringify({ private: true }),
    ".yarnrc.yml": "enableGlobalCache: false\n",
    ".gitignore": ".yarn/install-state.gz\n",
  };
  const repo = installedProject(files, "yarn add ms@2.0.0", withManager(fromNpm("@yarnpkg/cli-dist", "4.19.0")));
  await expectRun(repo, { adds: "yarn add isarray@2.0.1" });
  expect(repo.git("ls-files", ".yarn/cache")).toMatch(/isarray-npm-2\.0\.1/);
  expect(repo.read(".pnp.cjs")).toContain('"./.yarn/cache/isarray-npm-2.0.1');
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
