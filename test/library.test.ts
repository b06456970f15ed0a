import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openLibrary } from "./support/hosts.ts";
import { gitRepo } from "./support/repo.ts";
import { expectNoWorktrees, gate, isRunning, landedIds, runProject, WRITE, writeTasks } from "./support/run.ts";

const ours = (path) => join(import.meta.dirname, "..", path);

/** A repository that has the built package where npm would put it. */
function withPackage() {
  const repo = gitRepo();
  for (const path of ["dist", "package.json"])
    cpSync(ours(path), repo.path("node_modules/coppice", path), { recursive: true });
  symlinkSync(ours("node_modules/@photostructure"), repo.path("node_modules/@photostructure"));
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

/** The library runs agents in this process, whose environment is not the repository's. */
async function withTasks(tasks, options?) {
  const { repo, out } = runProject();
  writeTasks(repo, tasks);
  vi.stubEnv("XDG_CACHE_HOME", repo.env.XDG_CACHE_HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { repo, out, project: await openLibrary(repo, options) };
}

test("a run lands what passes, reports each attempt and notice, and gives a failure in its summary", async () => {
  const [warnings, endings] = [[], {}];
  const { repo, project } = await withTasks({ good: {}, bad: {} }, { onWarning: (text) => warnings.push(text) });
  await expect(project.run({ exec: WRITE, verfy: "false" })).rejects.toMatchObject({ code: "invalid_input" });

  const onAttempt = ({ task, outcome }) => Object.assign(endings, { [task]: outcome });
  const summary = await project.run({ exec: `[ $COPPICE_TASK_ID = good ] && ${WRITE}`, retries: 0, onAttempt });
  expect(summary.complete).toBe(false);
  expect(endings).toEqual({ good: "landed", bad: "agent_failed" });
  expect(warnings).toContainEqual(expect.stringContaining("No check is set"));
  expect(landedIds(repo)).toEqual(["good"]);
  expectNoWorktrees(repo);
});

test("a signal ends a run and its agent, and the task opens again", async () => {
  const { out, project } = await withTasks({ one: {} });
  const [stop, stopping] = [gate(), new AbortController()];
  const running = project.run({ exec: `echo $$ > ${out.path("pid")}; ${stop.wait}`, signal: stopping.signal });
  await stop.reached();
  expect(project.show("one").status).toBe("in_progress");
  stopping.abort();
  expect((await running).complete).toBe(false);
  expect(isRunning(out.read("pid"))).toBe(false);
  expect(project.show("one").status).toBe("open");
});

test("a rejection reaches the next attempt, and accept lands only the commit that it names", async () => {
  const { repo, project } = await withTasks({ one: {}, next: { dependsOn: ["one"] } });
  const run = () => project.run({ root: "one", exec: "cat > prompt.txt", review: "human" });
  await run();
  expect((await project.reject("one", { message: "Say it louder" })).task.status).toBe("open");
  await run();

  await expect(project.accept("one", { commit: "0000000" })).rejects.toMatchObject({ code: "stale" });
  const accepted = await project.accept("one", {
    commit: repo.git("rev-parse", repo.json("log", "one").attempts.at(-1).branch),
  });
  expect(accepted).toMatchObject({
    task: { status: "done" },
    madeReady: [{ id: "next" }],
    landed: { target: "main", commit: repo.git("rev-parse", "main") },
  });
  expect(repo.read("prompt.txt")).toContain("Say it louder");
});

test("JavaScript may give loose values and keys of its own, but a claim needs an id", async () => {
  const { project } = await withTasks({ one: {} });
  expect(project.edit("one", { priority: "high", colour: "red" }).priority).toBe(1);
  expect(() => project.claim(undefined)).toThrow("claimNext");
  expect(project.transition("one", "done", { message: null, commit: "my own key" }).task.status).toBe("done");
});
