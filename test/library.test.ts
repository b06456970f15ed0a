import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gitRepo } from "./support/repo.ts";

const ours = (path) => join(import.meta.dirname, "..", path);

/** A repository that has the built package where npm would put it. */
function withPackage() {
  const repo = gitRepo();
  for (const path of ["dist", "package.json"])
    cpSync(ours(path), repo.path("node_modules/coppice", path), { recursive: true });
  for (const name of ["yaml", "@photostructure"])
    symlinkSync(ours(`node_modules/${name}`), repo.path("node_modules", name));
  return repo;
}

const node = (repo, ...args) => execFileSync(process.execPath, args, { cwd: repo.dir, encoding: "utf8" });
const examples = [...readFileSync(ours("docs/library.md"), "utf8").matchAll(/^```js\n(.*?)^```/gms)].map(
  ([, code]) => code,
);

test("the manual's examples print what their comments say", () => {
  const repo = withPackage();
  expect(examples.length).toBeGreaterThan(0);
  for (const example of examples) {
    repo.write("example.mjs", example);
    const promised = [...example.matchAll(/console\.log.* \/\/ (.*)/g)].map(([, line]) => `${line}\n`);
    expect(node(repo, "example.mjs")).toBe(promised.join(""));
  }
});

test("import and require give the same few exports", () => {
  const repo = withPackage();
  const names =
    "CoppiceError buildGraph concurrency criticalPath explain isRunComplete nextAvailable openProject updateStatus\n";
  expect(node(repo, "-p", 'Object.keys(require("coppice")).sort().join(" ")')).toBe(names);
  expect(
    node(
      repo,
      "-e",
      'import("coppice").then((all) => console.log(Object.keys(all).filter((key) => all.default[key] && key !== "__esModule").join(" ")))',
    ),
  ).toBe(names);
});

test("the types work under import and require, without Node's own, and catch a mistake", () => {
  const repo = withPackage();
  execFileSync("npm", ["run", "--silent", "build:types", "--", repo.path("node_modules/coppice/dist/types")], {
    cwd: ours("."),
  });
  for (const [index, example] of examples.entries()) repo.write(`example${index}.mts`, example);
  repo.write(
    "mistake.cts",
    'import coppice = require("coppice");\ncoppice.openProject().then((project) => project.transition("id", "finish"));\n',
  );
  repo.write(
    "tsconfig.json",
    JSON.stringify({ compilerOptions: { module: "node16", target: "es2022", strict: true, noEmit: true, types: [] } }),
  );
  const { stdout } = spawnSync(ours("node_modules/.bin/tsc"), { cwd: repo.dir, encoding: "utf8" });
  expect(stdout.trim().split("\n")).toEqual([expect.stringMatching(/^mistake\.cts\(2,\d+\).*"finish"/)]);
});
