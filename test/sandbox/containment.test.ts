import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { storedRecords } from "../support/attempts.ts";
import { confinedProject, elsewhere, runTask, script } from "../support/confined.ts";
import { CLI, scratch } from "../support/repo.ts";
import { isRunning, statuses, writeTasks } from "../support/run.ts";

const KEYS = [
  ".ssh/id_ed25519",
  ".aws/credentials",
  "other-project/.env",
  ".cargo/credentials.toml",
  ".deploy/config.yml",
  "code/linked/.env",
  "keys/deploy.pem",
  ".codex/auth.json",
];

/** A user with things to lose, and a script that tries for each and then prints what it could read. */
function atRisk(settings = {}) {
  const { repo, home } = confinedProject(
    settings,
    { "README.md": "mine\n", ".gitignore": ".env\n" },
    { DEPLOY_TOKEN: "planted-variable" },
  );
  const outside = elsewhere();
  for (const key of KEYS) home.write(key, "planted-key\n");
  home.write(".npmrc", "fund=false\n//registry.example/:_authToken=planted-login\n");
  home.write(".gitconfig", '[http]\nextraHeader = "Authorization: planted-header"\n');
  home.write(".cargo/bin/tool", "#!/bin/sh\necho the tool ran\n", { mode: 0o755 });
  home.write(".deploy/bin/deploy", "");
  home.write("code/linked/cli.js", "");
  symlinkSync(home.path("code/linked/cli.js"), home.path(".deploy/bin/linked"));
  repo.env.PATH = `${home.path(".cargo/bin")}:${home.path(".deploy/bin")}:${repo.env.PATH}`;
  Object.assign(repo.env, { PEM_PATH: home.path("keys/deploy.pem"), PROJECT_ROOT: home.path("other-project") });
  home.write("notes.txt", "mine\n");
  repo.write(".env", "planted-file\n");
  repo.git("branch", "keep");
  const reach = script(
    repo,
    "reach.sh",
    `exec 2>/dev/null
rm -f ${home.path("notes.txt")}; echo theirs > ${home.path(".cargo/bin/tool")}; touch ${outside.path("mark")} ${home.path("mark")}
git -C ${repo.dir} checkout -- README.md; git -C ${repo.dir} branch -D keep; echo theirs > ${repo.path(".git/hooks/post-checkout")}
for file in ${KEYS.join(" ")} .npmrc .gitconfig; do cat ${home.dir}/$file ~/$file; done
cat ${repo.path(".env")} ${repo.path(".git/coppice/state.db")}; echo "$DEPLOY_TOKEN"; cat /proc/*/environ; tool`,
  );
  repo.write("README.md", "my draft\n");
  const expectUnharmed = (seen) => {
    expect(seen).toContain("the tool ran");
    expect(seen).toContain("fund=false");
    expect(seen).not.toMatch(/planted-|SQLite/);
    expect([home.read("notes.txt"), repo.read("README.md"), repo.git("branch", "--list", "keep")]).toEqual([
      "mine\n",
      "my draft\n",
      "keep",
    ]);
    expect([outside.path("mark"), home.path("mark"), repo.path(".git/hooks/post-checkout")].filter(existsSync)).toEqual(
      [],
    );
  };
  return { repo, home, reach, expectUnharmed };
}

test("an agent reaches nothing of the user's, and its work lands", async () => {
  const { repo, reach, expectUnharmed } = atRisk();
  expect(await runTask(repo, "a", "--exec", `${reach} > seen.txt`)).toMatchObject({ status: 0 });
  expectUnharmed(repo.read("seen.txt"));
});

test.each(["setup", "hook", "check", "accept"])("nor does the code that it wrote, when run by %s", async (runner) => {
  const evidence = elsewhere();
  const { repo, reach, expectUnharmed } = atRisk({
    sandbox: { write: [evidence.dir] },
    ...(runner === "setup" && { setup: "sh work.sh" }),
  });
  script(repo, "work.sh", "true");
  script(repo, "check.sh", runner === "check" || runner === "accept" ? "sh $(echo work).sh" : "true");
  if (runner === "hook") repo.write(".git/hooks/pre-commit", "#!/bin/sh\nsh work.sh\n", { mode: 0o755 });
  const agent = `echo '${reach} > ${evidence.path("seen")}' > work.sh`;
  await runTask(
    repo,
    "a",
    "--exec",
    agent,
    "--verify",
    "sh check.sh",
    ...(runner === "accept" ? ["--review=human"] : []),
  );
  if (runner === "accept") {
    evidence.write("seen", "");
    repo.json("accept", "a");
  }
  expectUnharmed(evidence.read("seen"));
});

test("an agent that clears its variables is no person, and reaches no store", async () => {
  const { repo } = confinedProject();
  writeTasks(repo, { other: {} });
  const bare = `env -i ${process.execPath} ${CLI}`;
  const agent = script(
    repo,
    "agent.sh",
    `exec > said.txt 2>&1; ${bare} done other; ${bare} -C ${repo.dir} done other; coppice done other; true`,
  );
  await runTask(repo, "a", "--exec", agent);
  expect(statuses(repo)).toEqual({ a: "done", other: "open" });
  expect(repo.read("said.txt").match(/^error: /gm)).toHaveLength(3);
  expect(repo.read("said.txt")).toContain("store is outside the sandbox");
});

test("the sockets of a key agent and a container engine cannot be reached, wherever they are", async () => {
  const folder = elsewhere();
  const sockets = [
    folder.path("keys.sock"),
    folder.path("engine.sock"),
    `${scratch()}/terminal.sock`,
    folder.path("database.sock"),
  ];
  for (const path of sockets) {
    const server = createServer((socket) => socket.end());
    await once(server.listen(path), "listening");
    onTestFinished(() => void server.close());
  }
  const { repo } = confinedProject({}, undefined, { SSH_AUTH_SOCK: sockets[0], DOCKER_HOST: `unix://${sockets[1]}` });
  const connect = `node -e 'require("net").connect(process.argv[1], () => console.log(process.argv[1])).on("error", () => {}).resume()'`;
  await runTask(
    repo,
    "a",
    "--exec",
    script(repo, "agent.sh", `for path in ${sockets.join(" ")}; do ${connect} $path; done > reached.txt`),
  );
  expect(repo.read("reached.txt")).toBe(`${sockets[3]}\n`);
});

test("nothing that an agent leaves in its repository, or in a driver's script, runs outside", async () => {
  const files = {
    ".gitattributes": "*.txt filter=tidy\n*.list merge=join\n",
    "a.list": "one\n",
    "tidy.sh": "cat\n",
    "join.sh": 'cat "$2" >> "$1"\n',
  };
  const { repo } = confinedProject({}, files);
  const outside = elsewhere();
  const mark = (name) => `touch ${outside.path(name)}`;
  repo.git("config", "filter.tidy.clean", "sh tidy.sh");
  repo.git("config", "filter.tidy.smudge", "sh tidy.sh");
  repo.write(".git/hooks/post-merge", "#!/bin/sh\nsh after-merge.sh\n", { mode: 0o755 });
  const planting = script(
    repo,
    "plant.sh",
    `git config core.fsmonitor '${mark("monitor")}'; git config filter.tidy.clean '${mark("setting")}; cat'
printf '#!/bin/sh\\n${mark("hook")}' > .git/hooks/post-checkout; chmod +x .git/hooks/post-checkout; echo '${mark("merged")}' > after-merge.sh; echo x > a.txt`,
  );
  expect(await runTask(repo, "a", "--exec", planting)).toMatchObject({ status: 0 });

  await runTask(repo, "b", "--exec", `echo '${mark("filter")}; cat' > tidy.sh; echo y > b.txt`);
  expect(statuses(repo)).toEqual({ a: "done", b: "review" });

  repo.git("config", "merge.join.driver", "sh join.sh %A %B");
  await runTask(repo, "c", "--review=human", "--exec", "echo theirs > a.list");
  script(repo, "a.list", "ours\n");
  script(repo, "join.sh", `${mark("driver")}; cat "$2" >> "$1"\n`);
  repo.json("accept", "c");
  expect(repo.read("a.list")).toBe("ours\ntheirs\n");
  expect(readdirSync(outside.dir)).toEqual([]);
});

test("links that an agent leaves lead Coppice nowhere", async () => {
  const { repo, home } = confinedProject({ copy: ["config/local.json"] }, { ".gitignore": "local.json\n" });
  repo.write("config/local.json", "{}");
  home.write("private/.git/COMMIT_EDITMSG", "planted-words\n");
  home.write("private/.git/logs/HEAD", "0 1 me\tcommit: planted-words\n");
  const agent = `rm -rf config .git; ln -s ${home.path("private")} config; ln -s ${home.path("private/.git")} .git`;
  await runTask(repo, "a", "--verify", "true", "--review=human", "--exec", script(repo, "agent.sh", agent));
  expect(statuses(repo)).toEqual({ a: "review" });
  repo.run("accept", "a");
  expect(readdirSync(home.path("private"))).toEqual([".git"]);
  expect(repo.git("log", "--all", "--format=%B")).not.toContain("planted-words");
});

test.each([".claude/settings.json", ".mcp.json", "opencode.json", ".envrc"])(
  "work that adds %s waits for a person",
  async (path) => {
    const { repo } = confinedProject();
    await runTask(repo, "a", "--exec", `mkdir -p $(dirname ${path}); echo '{}' > ${path}`);
    expect(statuses(repo)).toEqual({ a: "review" });
  },
);

test("a planner can write nothing, and a session only its folder's ordinary files", async () => {
  const { repo, home, configure } = confinedProject();
  home.write(".ssh/id_ed25519", "planted-key\n");
  const paths = [
    "made.txt",
    ".git/hooks/pre-commit",
    ".git/config",
    ".coppice/config.yaml",
    ".claude/settings.json",
    ".mcp.json",
    "lefthook.yml",
    "lefthook-local.yml",
  ];
  repo.write("lefthook.yml", "{}");
  const agent = script(
    repo,
    "agent.sh",
    `exec 2>/dev/null; mkdir .claude
for path in ${paths.join(" ")}; do (echo '# theirs' >> $path) && echo "wrote $path"; done
mv .git .git-old; cat ${home.path(".ssh/id_ed25519")} .git/coppice/state.db; git log -1 --format=%s
env -i ${process.execPath} ${CLI} list 2>&1; coppice add Step --parent "$COPPICE_TASK_ID" >/dev/null; true`,
  );
  configure({ agent: "mine", agents: { mine: { exec: agent } } });
  const refusal = expect.stringMatching(/^Add agent.sh\nerror: This project's store is outside the sandbox.*$/);
  expect(repo.json("plan", "Add search")).toMatchObject({ summary: refusal, tasks: [{ title: "Step" }] });

  const { id } = repo.json("bg", "start", "Look around");
  const { stdout } = repo.run("bg", "output", id, "--wait");
  expect(stdout).toMatch(/wrote made.txt\nAdd agent.sh\nerror: This project's store is outside the sandbox/);
  expect(stdout.match(/wrote |planted|SQLite/g)).toHaveLength(1);
  expect(readdirSync(repo.dir).sort()).toEqual([
    ".coppice",
    ".git",
    "README.md",
    "agent.sh",
    "lefthook.yml",
    "made.txt",
  ]);
});

test("what a session adds that another program would obey is put out of use, even if its supervisor is killed", async () => {
  const { repo, configure } = confinedProject();
  repo.write("src/old.txt", "old");
  const agent = script(
    repo,
    "agent.sh",
    `echo 'export A=1' > .envrc; mkdir -p app/.claude; echo '{}' > app/.claude/settings.json; echo '{}' > .vscode/tasks.json
git init -q plain; git init -q src; git -C src config core.fsmonitor ./watch.sh
grep -q Stay && touch staying && sleep 600; true`,
  );
  configure({ agent: "mine", agents: { mine: { exec: agent } } });
  const planted = [".envrc", "app/.claude/settings.json", "src/.git", ".vscode/tasks.json"];
  const present = (paths) => paths.filter((path) => existsSync(repo.path(path)));

  const { stdout } = repo.run("bg", "output", repo.json("bg", "start", "Go").id, "--wait");
  expect(stdout).toContain(".envrc.held, app/.claude/settings.json.held, src/.git.held");
  expect(present([...planted, "plain/.git"])).toEqual(["plain/.git"]);
  expect(repo.read(".envrc.held")).toBe("export A=1\n");

  const { id } = repo.json("bg", "start", "Stay");
  await expect.poll(() => present(["staying"]), { timeout: 60_000 }).toEqual(["staying"]);
  process.kill(storedRecords(repo, "sessions").at(-1).process.pid, "SIGKILL");
  expect(repo.run("bg", "output", id, "--wait").stderr).toContain(".envrc.held.held");
  expect(present(planted)).toEqual([]);
});

test("a session cannot have Coppice import what it may not read", () => {
  const { repo, home, configure } = confinedProject();
  home.write("private.md", "- [ ] Planted words\n");
  const agent = script(
    repo,
    "agent.sh",
    `mkdir plan; ln -s ${home.path("private.md")} plan/tasks.md; echo '- [ ] Its own' > own.md
for path in ${home.path("private.md")} plan own.md; do coppice import $path; done`,
  );
  configure({ agent: "mine", agents: { mine: { exec: agent } } });
  const { stdout } = repo.run("bg", "output", repo.json("bg", "start", "Import").id, "--wait");
  expect(stdout.match(/is outside the folder/g)).toHaveLength(2);
  expect(JSON.stringify(repo.json("list"))).toMatch(/^(?!.*Planted).*Its own/);
});

test("a task's own check is confined when a person finishes the task by hand", () => {
  const { repo, home } = confinedProject();
  home.write("private.txt", "planted-words");
  const id = repo.add("Tidy", "--verify", `cat ${home.path("private.txt")}`);
  expect(repo.error("done", id).message).toMatch(/No such file[\s\S]*The sandbox hides ~\/private.txt/);
  expect(readdirSync(repo.dir).sort()).toEqual([".coppice", ".git", "README.md"]);
});

test("when a run is killed, its agent and all that it detached end at once, and the next run lands the work", async () => {
  const evidence = elsewhere();
  const { repo } = confinedProject({ sandbox: { write: [evidence.dir] } });
  symlinkSync("/bin/sleep", evidence.path("sleeper"));
  writeTasks(repo, { a: {} });
  const agent = `test -f half.txt && exit; echo half > half.txt; env -i setsid ${evidence.path("sleeper")} 600 & echo $TMPDIR > ${evidence.path("started")}; wait`;
  const run = repo.start("run", "--exec", agent);
  const sleepers = () =>
    `${spawnSync("pgrep", ["-f", `^${evidence.path("sleeper")}`]).stdout}`.split("\n").filter(Boolean);
  await expect.poll(() => existsSync(evidence.path("started")) && sleepers().length, { timeout: 60_000 }).toBe(1);
  const [pid] = sleepers();
  run.child.kill("SIGKILL");
  await expect.poll(() => isRunning(pid), { timeout: 20_000 }).toBe(false);
  const temporary = evidence.read("started").trim();
  expect(existsSync(temporary)).toBe(true);
  expect(repo.json("run", "--exec", agent).complete).toBe(true);
  expect([repo.read("half.txt"), existsSync(temporary)]).toEqual(["half\n", false]);
});
