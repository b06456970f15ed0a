import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installNode24 } from "../support/programs.ts";
import { gitRepo, scratch } from "../support/repo.ts";

const CHECKOUT = join(import.meta.dirname, "../..");
const INSTALL = ["install", "--no-audit", "--no-fund", "--prefer-offline"];

const exec = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe", env: { ...process.env, TMPDIR: scratch() } });

/** The files that git knows of, as they are now, in a repository of their own. */
function copyOfCheckout() {
  const copy = gitRepo({});
  const deleted = exec(CHECKOUT, "git", "ls-files", "-z", "--deleted").split("\0");
  for (const path of exec(CHECKOUT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(
    "\0",
  )) {
    if (!deleted.includes(path)) cpSync(join(CHECKOUT, path), copy.path(path));
  }
  copy.commit();
  return copy;
}

function expectDemo(cwd, ...command) {
  expect(exec(cwd, ...command, "demo")).toMatch(
    /scripted stand-in[\s\S]*Landed 4 tasks[\s\S]*Landed 1 task[\s\S]*Every task is finished/,
  );
}

/** Nothing listens at this address, so reaching for it shows that pg-boss was loaded. */
function expectQueueIsOptional(prefix) {
  const user = gitRepo();
  user.git("remote", "add", "origin", gitRepo().dir);
  const args = ["worker", "--exec", "true", "--queue", `postgres:///coppice?host=${scratch()}`];
  const work = () => exec(user.dir, join(prefix, "bin/coppice"), ...args);
  expect(work).toThrow("npm install -g pg-boss@12");
  exec(prefix, "npm", ...INSTALL, "--global", "--prefix", prefix, "pg-boss@12");
  expect(work).toThrow(/The queue's database.*cannot be used/);
}

function expectCopiedGrammar(prefix) {
  const user = gitRepo({ "Cart.kt": "fun total(): Int {\n    return 1\n}\n" });
  const coppice = (...args) => exec(user.dir, join(prefix, "bin/coppice"), ...args);
  coppice("init");
  expect(coppice("add", "Total", "--at", "Cart.kt#total")).toContain("Added");
}

test("a packed tarball, installed globally with no install scripts, runs the demo on this Node and on Node 24", () => {
  const [copy, prefix] = [copyOfCheckout(), scratch()];
  symlinkSync(join(CHECKOUT, "node_modules"), copy.path("node_modules"));
  exec(copy.dir, "npm", "pack", "--pack-destination", prefix);
  exec(prefix, "npm", ...INSTALL, "--global", "--ignore-scripts", "--prefix", prefix, `./${readdirSync(prefix)[0]}`);
  expectDemo(prefix, join(prefix, "bin/coppice"));
  expectQueueIsOptional(prefix);
  expectCopiedGrammar(prefix);

  // From 24 on, SQLite is Node's own.
  expectDemo(prefix, installNode24(), join(prefix, "bin/coppice"));
});

test("a git URL, installed into a project, runs the demo and gives the library", () => {
  const user = gitRepo({ "package.json": "{}" });
  exec(user.dir, "npm", ...INSTALL, `git+file://${copyOfCheckout().dir}`);
  expectDemo(user.dir, user.path("node_modules/.bin/coppice"));
  const script = 'import { CoppiceError } from "coppice"; console.log(CoppiceError.name)';
  expect(exec(user.dir, process.execPath, "--input-type=module", "-e", script)).toContain("CoppiceError");
  const plugin = 'import plugin from "coppice/opencode"; console.log(Object.keys((await plugin({ client: {} })).tool))';
  expect(exec(user.dir, process.execPath, "--input-type=module", "-e", plugin)).toContain("background_task");
});
