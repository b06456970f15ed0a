import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Repo, scratch } from "../support/repo.ts";
import { outcomes, summaryOf, writeTasks } from "../support/run.ts";
import { inFreshClone, installedProject } from "./story.ts";
import { BUN, fromNpm, pathWith, pythonTools, withManager } from "./tools.ts";

/** Two tasks each add a package at once. Both must land with one turn, and the second must have needed the tool. */
async function addBoth(repo, add, [left, right], tool) {
  const agent = new Repo(scratch());
  agent.write("left", `${add} ${left}`);
  agent.write("right", `${add} ${right}`);
  repo.write(".coppice/config.yaml", 'setup: "true"\n');
  writeTasks(repo, { left: {}, right: {} });
  const exec = `sh -e ${agent.dir}/$COPPICE_TASK_ID`;
  const { stderr } = summaryOf(await repo.start("run", "--json", "--no-verify", "-j", "2", "--exec", exec).ended);
  expect([...outcomes(repo, "left"), ...outcomes(repo, "right")], stderr).toEqual(["landed", "landed"]);
  expect(repo.run("log", "left").stdout + repo.run("log", "right").stdout).toMatch(
    new RegExp(`Regenerated .* with ${tool}`),
  );
}

const MANIFEST = {
  "package.json": '{\n  "name": "app",\n  "private": true\n}\n',
  ".gitignore": "node_modules\n.yarn\n.pnp.*\n",
};
const VERSIONS = `-p "['is-number', 'isarray', 'ms'].map((name) => require(name + '/package.json').version).join()"`;

// npm saves these as ranges that later versions fit, so only its lock file holds them back.
test.each([
  ["npm", () => dirname(process.execPath), "npm install", `npm ci --silent; node ${VERSIONS}`],
  ["pnpm", () => fromNpm("pnpm", "10.34.10"), "pnpm add", `pnpm install --frozen-lockfile; node ${VERSIONS}`],
  ["Yarn", () => fromNpm("yarn", "1.22.22"), "yarn add", `yarn install --frozen-lockfile; node ${VERSIONS}`],
  ["Yarn", () => fromNpm("@yarnpkg/cli-dist", "4.19.0"), "yarn add", `yarn install --immutable; yarn node ${VERSIONS}`],
  [
    "Bun",
    () => join(fromNpm(BUN, "1.5.0"), "..", BUN, "bin"),
    "bun add",
    `bun install --frozen-lockfile; node ${VERSIONS}`,
  ],
])("%s's lock file takes both packages, as they were pinned (%#)", async (tool, folder, add, versions) => {
  const repo = installedProject(MANIFEST, `${add} ms@2.0.0`, withManager(folder()));
  await addBoth(repo, add, ["is-number@2.0.0", "isarray@2.0.1"], tool);
  expect(inFreshClone(repo, versions)).toContain("2.0.0,2.0.1,2.0.0");
});

const library = (name) => ({
  [`${name}/pyproject.toml`]: `[project]\nname = "${name}"\nversion = "1.0"\nrequires-python = ">=3.10"\n`,
});

test.each([
  ["uv", "uv lock", "uv add --no-sync --no-workspace", "uv lock --check; cat uv.lock"],
  ["Poetry", "poetry lock", "poetry add --lock --group main", "poetry check --lock; cat poetry.lock"],
])("%s's lock file takes both packages", async (tool, lock, add, show) => {
  const pyproject = {
    uv: '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.10"\ndependencies = []\n',
    Poetry: '[tool.poetry]\npackage-mode = false\n\n[tool.poetry.dependencies]\npython = "^3.10"\n',
  }[tool];
  const files = { "pyproject.toml": pyproject, ".gitignore": ".venv\n", ...library("left"), ...library("right") };
  const repo = installedProject(files, lock, { PATH: pathWith(pythonTools()), POETRY_VIRTUALENVS_CREATE: "false" });
  await addBoth(repo, add, ["./left", "./right"], tool);
  expect(inFreshClone(repo, show)).toMatch(/name = "left"[\s\S]*name = "right"/);
});
