import { expect, test } from "vitest";
import { changes, json, onePackage } from "./node-samples.ts";
import { expectRun, inFreshClone, installedProject, shell } from "./story.ts";
import { fromNpm, pathWith } from "./tools.ts";

const withPnpm = () => ({ PATH: pathWith(fromNpm("pnpm", "10.34.10")) });

test("pnpm, with husky, commitlint and lint-staged", async () => {
  const manifest = {
    scripts: { test: "node --test", prepare: "husky" },
    devDependencies: {
      "@commitlint/cli": "19.8.1",
      "@commitlint/config-conventional": "19.8.1",
      husky: "9.1.7",
      "lint-staged": "15.5.2",
      prettier: "3.6.2",
    },
    "lint-staged": { "*.js": "prettier --write" },
  };
  const hooks = {
    ".commitlintrc.json": json({ extends: ["@commitlint/config-conventional"] }),
    ".husky/pre-commit": "pnpm exec lint-staged\n",
    ".husky/commit-msg": 'pnpm exec commitlint --edit "$1"\n',
  };
  const repo = installedProject(onePackage(manifest, hooks), "pnpm install", withPnpm());
  const start = repo.git("rev-parse", "HEAD");
  expect(() => shell(repo, "git commit --allow-empty -m 'Not conventional'")).toThrow(/type may not be empty/);

  await expectRun(repo, {
    ...changes("index.js", "pnpm add", "pnpm remove"),
    right: "echo 'exports.half=n=>n/2' >> index.js",
  });
  expect(repo.git("show", "main:index.js")).toContain("exports.half = (n) => n / 2;");
  expect(repo.git("log", "--format=%s", `${start}..`)).toMatch(/^\w+: adds\n\w+: right$/);
  const fresh = `pnpm install --frozen-lockfile; pnpm exec commitlint --from ${start}; pnpm test`;
  expect(inFreshClone(repo, `${fresh}; node -p 'require("./index.js").minute'`)).toMatch(/60000\n$/);
});
