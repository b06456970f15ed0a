import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { findProgram } from "../../src/platform/process/installed.ts";
import { confinedProject, elsewhere, runTask, script } from "../support/confined.ts";
import { statuses, WRITE, writeTasks } from "../support/run.ts";

/** The check fails, says why, and passes once the line that it gives is in the settings. */
async function expectAdvice({ repo, configure }, command, cause) {
  const verify = script(repo, "check.sh", command);
  const check = () => repo.start("check", "--verify", verify).ended;
  const { status, stdout } = await check();
  expect({ status, stdout }).toMatchObject({ status: 1, stdout: expect.stringContaining(`The sandbox ${cause}.`) });
  configure(parse(/config\.yaml: (.*)/.exec(stdout)[1]));
  expect(await check()).toMatchObject({ status: 0 });
}

async function server() {
  const listener = createServer((_, response) => response.end("answered"));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void listener.close());
  return listener.address().port;
}

const fetching = (port) => `node -e 'fetch("http://127.0.0.1:${port}").then((r) => r.text()).then(console.log)'`;

test("a file that is hidden is named, with the line that allows it", async () => {
  const user = confinedProject();
  user.home.write("My data/words.txt", "words");
  await expectAdvice(
    user,
    `node -e 'require("fs").readFileSync(require("os").homedir() + "/My data/words.txt")'`,
    "hides ~/My data/words.txt",
  );
});

test("so is a folder that cannot be written, be it hidden or not", async () => {
  const [user, folder] = [confinedProject(), elsewhere()];
  await expectAdvice(user, `echo x > ${folder.path("out.txt")}`, `does not let ${folder.dir} be written`);
  mkdirSync(user.home.path("reports"));
  await expectAdvice(user, "echo x > ~/reports/out.txt", "does not let ~/reports be written");
  expect([folder.read("out.txt"), user.home.read("reports/out.txt")]).toEqual(["x\n", "x\n"]);
});

test("so is a variable that is withheld", async () => {
  const user = confinedProject({}, undefined, {
    MAPS_API_KEY: "made-up",
    DATABASE_URL: "postgres://me:word@localhost/app",
  });
  await expectAdvice(user, "set -u; echo $DATABASE_URL $MAPS_API_KEY", "withholds the variable MAPS_API_KEY");
});

test("the sandbox is not blamed for what it did not do, and offers no way into the repository", async () => {
  const { repo, home } = confinedProject({ sandbox: { read: ["~"] } }, undefined, { MAPS_API_KEY: "made-up" });
  home.write(".gitconfig", "[alias]\nst = status\n");
  const check = (text) => repo.run("check", "--verify", script(repo, "check.sh", text)).stdout;
  expect(check("git st; echo 'AssertionError: draw(process.env.MAPS_API_KEY) is 3'; false")).toMatch(
    /ok +Commit(?![\s\S]*sandbox)/,
  );
  expect(check(`echo x > ${repo.path("mine.txt")}`)).toMatch(/and no agent is meant to write that\.\n/);
});

test("with a list of hosts, only those are reached, and Coppice's commands still work", async () => {
  const [listed, other] = [await server(), await server()];
  const user = confinedProject({ sandbox: { network: [`localhost:${listed}`] } });
  const agent = script(
    user.repo,
    "agent.sh",
    `(${fetching(listed)}; ${fetching(other)}) > seen.txt 2>/dev/null; coppice add "Follow up"`,
  );
  expect(await runTask(user.repo, "a", "--exec", agent)).toMatchObject({ status: 0 });
  expect([user.repo.read("seen.txt"), user.repo.json("list")[0].title]).toEqual(["answered\n", "Follow up"]);
  await expectAdvice(user, `${fetching(listed)} && ${fetching(other)}`, `does not let localhost:${other} be reached`);
});

test("a listed name is reached through the user's own proxy, and any other is refused before that is asked", async () => {
  const proxy = `http://127.0.0.1:${await server()}`;
  const user = confinedProject({ sandbox: { network: ["listed.test"] } }, undefined, {
    HTTP_PROXY: proxy,
    http_proxy: proxy,
  });
  await expectAdvice(
    user,
    "curl -fsS http://listed.test/ && curl -fsS http://other.test/",
    "does not let other.test be reached",
  );
});

test("no agent is paid while the sandbox is why the target fails", async () => {
  const [{ repo }, folder] = [confinedProject(), elsewhere()];
  const summary = await runTask(
    repo,
    "a",
    "--exec",
    WRITE,
    "--verify",
    script(repo, "check.sh", `touch ${folder.path("out")}`),
  );
  expect(summary).toMatchObject({ status: 1, stopped: expect.stringContaining(`sandbox: { write: [${folder.dir}] }`) });
  expect([statuses(repo), repo.json("log", "a").attempts]).toEqual([{ a: "open" }, []]);
});

test.each([
  ["is not installed", undefined, /It needs bubblewrap: sudo/],
  [
    "is refused its namespaces",
    "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
    /uid map: Permission denied\n.*namespaces/,
  ],
])("where bubblewrap %s, nothing starts until the sandbox is turned off", (_, bwrap, message) => {
  const { repo, home, configure } = confinedProject({ agent: "mine", agents: { mine: { exec: WRITE } } });
  home.write("bin/which", '#!/bin/sh\ncommand -v "$1"\n', { mode: 0o755 });
  for (const name of ["git", "node", "true"]) symlinkSync(findProgram(name), home.path("bin", name));
  if (bwrap) home.write("bin/bwrap", `#!/bin/sh\n${bwrap}\n`, { mode: 0o755 });
  repo.env.PATH = home.path("bin");
  writeTasks(repo, { a: {}, b: {}, c: {} });
  for (const command of [
    ["run"],
    ["check"],
    ["plan", "Add search"],
    ["bg", "start", "Look"],
    ["worker", "--queue", "postgres://localhost/none"],
  ]) {
    const error = repo.error(...command);
    expect(error).toMatchObject({ code: "unavailable", message: expect.stringMatching(message) });
    expect(error.message).toContain("--no-sandbox");
  }
  repo.run("run", "a", "--no-sandbox", "--review=human");
  expect(repo.error("accept", "a").code).toBe("unavailable");
  repo.env.COPPICE_SANDBOX = "off";
  repo.json("accept", "a");
  repo.json("run", "b");
  delete repo.env.COPPICE_SANDBOX;
  configure({ sandbox: "off" });
  repo.json("run", "c");
  expect(statuses(repo)).toEqual({ a: "done", b: "done", c: "done" });
});
