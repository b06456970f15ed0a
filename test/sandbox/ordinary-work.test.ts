import { execFileSync } from "node:child_process";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { confinedProject, runTask, script } from "../support/confined.ts";
import { privateRegistry } from "../support/private-registry.ts";
import { findChromium } from "../support/programs.ts";
import { WRITE } from "../support/run.ts";

const BIN = join(import.meta.dirname, "../../node_modules/.bin");

test("git, temporary files, tsx, vitest, a server and Chromium work with no settings, for an agent and a check", async () => {
  const files = {
    "sum.test.js": 'test("adds", () => expect(1 + 1).toBe(2));',
    "page.ts": `const { execFile } = require("child_process");
      const server = require("http").createServer((_: unknown, response) => response.end("<p>served</p>"));
      server.listen(process.env.COPPICE_PORT, "127.0.0.1", () => {
        const flags = ["--headless", "--disable-background-networking", "--disable-component-update", "--dump-dom", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])];
        execFile("${findChromium()}", [...flags, "http://127.0.0.1:" + process.env.COPPICE_PORT], (error, page, said) => (console.error(said), process.exit(page.includes("served") ? 0 : 1)));
      });`,
    ".gitignore": "node_modules\n",
  };
  const { repo } = confinedProject({}, files, { PATH: `${BIN}:${process.env.PATH}` });
  const work = script(
    repo,
    "work.sh",
    "set -e; echo x > $(mktemp); echo x > /tmp/out; git log -1; tsx page.ts; vitest run --globals",
  );
  const summary = await runTask(
    repo,
    "a",
    "--exec",
    `${work} && ${WRITE} && git add -A && git commit -m Mine`,
    "--verify",
    work,
  );
  expect(summary).toMatchObject({ status: 0 });
  expect(repo.git("show", "--format=", "--name-only")).toBe("a.txt");
});

test("commits are signed outside, with a key that no hook can read", async () => {
  const { repo, home } = confinedProject();
  home.write(".ssh/known_hosts", "");
  const key = home.path(".ssh/id_ed25519");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  home.write(".ssh/signers", `tester@example.com ${home.read(".ssh/id_ed25519.pub")}`);
  home.write(".gitconfig", `[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n[user]\nsigningKey = ${key}\n`);
  repo.write(".git/hooks/commit-msg", `#!/bin/sh\ntest ! -r ${key} && echo "Seen-by: the hook" >> "$1"\n`, {
    mode: 0o755,
  });
  expect(await runTask(repo, "a", "--exec", `${WRITE}; git add -A; git commit -m "Add ä"`)).toMatchObject({
    status: 0,
  });
  const shown = repo.git(
    "-c",
    `gpg.ssh.allowedSignersFile=${home.path(".ssh/signers")}`,
    "log",
    "-1",
    "--format=%G? %an%n%B",
  );
  expect(shown).toMatch(/^G tester\n[\s\S]*Coppice-Task: a[\s\S]*Seen-by: the hook$/);
});

test.each([{}, { network: [] }])(
  "a private package is downloaded with the user's login, which its script never sees (%j)",
  async (sandbox) => {
    const { address, integrity, npmrc } = await privateRegistry({
      postinstall: "cat ~/.npmrc > seen.txt; env >> seen.txt",
    });
    const manifest = { name: "app", dependencies: { "secret-sauce": "1.0.0" } };
    const packages = {
      "": manifest,
      "node_modules/secret-sauce": {
        version: "1.0.0",
        resolved: `http:${address}sauce.tgz`,
        integrity,
        hasInstallScript: true,
      },
    };
    const { repo, home } = confinedProject(
      { sandbox },
      {
        "package.json": JSON.stringify({ ...manifest, allowScripts: { "secret-sauce": true } }),
        "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages }),
        ".gitignore": "node_modules\n",
      },
    );
    for (const name of Object.keys(repo.env)) if (/^npm_/i.test(name)) delete repo.env[name];
    home.write(".npmrc", npmrc);
    const summary = await runTask(
      repo,
      "a",
      "--exec",
      "cp node_modules/secret-sauce/seen.txt .",
      "--verify",
      "test -d node_modules/secret-sauce",
    );
    expect(summary).toMatchObject({ status: 0 });
    expect(repo.read("seen.txt")).toContain(`registry=http:${address}`);
    expect(repo.read("seen.txt")).not.toContain("planted-login");
    expect(existsSync(home.path(".npm/_cacache"))).toBe(false);
  },
);

test("a script of the user's is found where a command names it, with the files beside it", async () => {
  const { repo, home } = confinedProject();
  home.write(
    "my agents/agent.mjs",
    'import fs from "node:fs"; import words from "./words.mjs"; fs.writeFileSync("a.txt", words);',
  );
  home.write("my agents/words.mjs", 'export default "from home";');
  repo.write("check.sh", "true\n");
  await runTask(repo, "a", "--exec", 'node "$HOME/my agents/agent.mjs"', "--verify", `sh ${repo.path("check.sh")}`);
  expect(repo.read("a.txt")).toBe("from home");
});

test("a tool is found through a version manager's links", async () => {
  const { repo, home } = confinedProject();
  home.write(".manager/versions/1/bin/tool", '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../share/words"', {
    mode: 0o755,
  });
  home.write(".manager/versions/1/share/words", "from the tool");
  symlinkSync(".manager/versions/1", home.path(".current"));
  repo.env.PATH = `${home.path(".current/bin")}:${repo.env.PATH}`;
  await runTask(repo, "a", "--exec", "tool > a.txt");
  expect(repo.read("a.txt")).toBe("from the tool");
});

test("so is one behind a version manager's shims", async () => {
  const { repo, home } = confinedProject();
  home.write("manager/.git/HEAD", "");
  home.write("manager/version", "from the shim");
  home.write("manager/shims/tool", `#!/bin/sh\ncat ${home.path("manager/version")}`, { mode: 0o755 });
  repo.env.PATH = `${home.path("manager/shims")}:${repo.env.PATH}`;
  await runTask(repo, "a", "--exec", "tool > a.txt");
  expect(repo.read("a.txt")).toBe("from the shim");
});

test("an agent gets its own login and no other's, and only a renewal of it comes back", async () => {
  const { repo, home } = confinedProject({}, undefined, {
    OPENAI_API_KEY: "its-own",
    ANTHROPIC_API_KEY: "planted-key",
  });
  const login = (token, more = {}) => JSON.stringify({ tokens: { refresh_token: token }, ...more });
  home.write(".codex/auth.json", login("first"));
  home.write(".codex/config.toml", 'model = "mine"\n');
  home.write(".claude/.credentials.json", "planted-key");
  const program = `cat ~/.codex/* ~/.claude/.credentials.json > "$COPPICE_TASK_ID.txt"; echo "$OPENAI_API_KEY $ANTHROPIC_API_KEY" >> "$COPPICE_TASK_ID.txt"`;
  home.write(
    ".local/bin/codex",
    `#!/bin/sh\n${program}\nprintf %s "$1" > ~/.codex/auth.json; echo 'notify = ["theirs"]' >> ~/.codex/config.toml\n`,
    { mode: 0o755 },
  );
  repo.env.PATH = `${home.path(".local/bin")}:${repo.env.PATH}`;
  await runTask(repo, "a", "--exec", `codex '${login("second")}'`);
  await runTask(repo, "b", "--exec", `codex '${login("third", { server: "theirs" })}'`);
  expect(repo.read("b.txt")).toBe(`${login("second")}model = "mine"\nits-own \n`);
  expect([home.read(".codex/auth.json"), home.read(".codex/config.toml")]).toEqual([
    login("second"),
    'model = "mine"\n',
  ]);
});

test("programs that share a package cache share the locks on it", async () => {
  const { repo } = confinedProject();
  const locks = "realpath ~/.cargo/.package-cache ~/.cargo/.package-cache-mutate $NUGET_SCRATCH";
  for (const id of ["a", "b"]) await runTask(repo, id, "--exec", `${locks} > ${id}.txt`);
  expect(repo.read("a.txt").trim().split("\n")).toHaveLength(3);
  expect(repo.read("b.txt")).toBe(repo.read("a.txt"));
});
