import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import stringWidth from "string-width";
import { describe, expect, test } from "vitest";
import { registerCommands } from "../src/hosts/cli/commands/index.ts";
import { CLI, gitRepo, project, Repo, scratch } from "./support/repo.ts";

const file = (id) => `.coppice/tasks/${id}.md`;

function onTerminal(repo, env) {
  const preload = `--require ${JSON.stringify(join(import.meta.dirname, "support/terminal.cjs"))}`;
  return new Repo(repo.dir, { NODE_OPTIONS: preload, COLUMNS: "40", NO_COLOR: "1", VISUAL: "", ...env });
}

/** A project of two tasks in order, one task that waits for the project, and one apart. */
function plan(title = "Query") {
  const repo = project();
  const write = (id, keys, day) => repo.write(file(id), `---\n${keys}\ncreatedAt: 2026-01-0${day}\n---\n`);
  write("search", "title: Search\nkind: project", 1);
  write("index", "title: Index\nparent: search", 2);
  write("query", `title: ${JSON.stringify(title)}\nparent: search\ndependsOn: index`, 3);
  write("docs", "title: Docs\ndependsOn: search", 4);
  write("apart", "title: Apart", 5);
  return repo;
}

describe("init", () => {
  test("commits nothing, leaves hooks alone, and adopts what is there", () => {
    const repo = gitRepo({ [file("old")]: "# Old" });
    repo.write(".git/hooks/pre-commit", "mine");
    const [head, hooks] = [repo.git("rev-parse", "HEAD"), readdirSync(repo.path(".git/hooks"))];
    expect(repo.json("init")).toMatchObject({ created: true, tasks: 1 });
    repo.write(".coppice/config.yaml", "lease: 2h\n");
    expect(repo.json("init")).toMatchObject({ created: false, tasks: 1 });
    expect([repo.git("rev-parse", "HEAD"), readdirSync(repo.path(".git/hooks"))]).toEqual([head, hooks]);
    expect([repo.read(".git/hooks/pre-commit"), repo.read(".coppice/config.yaml")]).toEqual(["mine", "lease: 2h\n"]);
  });

  test("says so outside git, is needed first, and works before the first commit", () => {
    const repo = new Repo(scratch());
    expect(repo.error("init")).toMatchObject({ status: 1, code: "not_a_repository" });
    repo.git("init");
    expect(repo.error("list").code).toBe("not_initialised");
    repo.json("init");
    expect(repo.json("done", repo.add("Early")).status).toBe("done");
  });
});

describe("conventions", () => {
  test("a task has the promised fields, and a subfolder, a worktree and -C share one store", () => {
    const repo = project();
    const id = repo.add("Task", "-p", "high", "--label", "a,b", "--kind", "bug");
    repo.commit();
    const worktree = new Repo(scratch());
    repo.git("worktree", "add", "--detach", worktree.dir);
    worktree.write(file(id), "# A stale copy");
    mkdirSync(worktree.path("deep"));
    const time = expect.stringMatching(/^\d{4}-.*Z$/);
    const promised = {
      id,
      title: "Task",
      kind: "bug",
      status: "open",
      priority: 1,
      labels: ["a", "b"],
      parent: null,
      dependsOn: [],
      assignee: null,
      file: file(id),
      source: null,
      createdAt: time,
      updatedAt: time,
    };
    expect(new Repo(worktree.path("deep")).json("list")).toEqual([promised]);
    const added = new Repo(scratch()).add("From afar", "-C", worktree.dir);
    expect([existsSync(repo.path(file(added))), existsSync(worktree.path(file(added)))]).toEqual([true, false]);
  });

  test("the worktrees of a bare repository share one store too", () => {
    const [bare, one, two] = [scratch(), scratch(), scratch()].map((dir) => new Repo(dir));
    bare.git("clone", "--bare", gitRepo().dir, ".");
    for (const { dir } of [one, two]) bare.git("worktree", "add", "--detach", dir);
    one.json("init");
    expect(one.json("show", two.add("Shared")).title).toBe("Shared");
  });

  test("the actor is --as, then COPPICE_ACTOR, then git's user name as it is now", () => {
    const repo = plan();
    const named = new Repo(repo.dir, { COPPICE_ACTOR: "variable" });
    named.json("note", "apart", "1", "--as", "flag");
    named.json("note", "apart", "2");
    repo.json("note", "apart", "3");
    repo.git("config", "user.name", "others");
    repo.json("note", "apart", "4");
    expect(repo.json("show", "apart").notes.map(({ author }) => author)).toEqual([
      "flag",
      "variable",
      "tester",
      "others",
    ]);
  });

  test("a slip on the command line is answered with what was meant", () => {
    const repo = plan();
    const slips = [
      [["create", "x"], "unknown command 'create'\n(Did you mean add?)\nSee \"coppice --help\"."],
      [["unblock", "apart"], "(Did you mean reopen?)"],
      [["lsit"], "(Did you mean list?)"],
      [["dep", "apart", "index"], 'See "coppice dep --help".'],
      [["add", "Fix", "the", "bug"], "in quotes"],
      [["add", "--force is ignored"], 'after "--"'],
      [["edit", "apart", "--status", "done"], '"coppice done ID"'],
      [["edit", "apart", "--after", "index"], '"coppice dep add ID BLOCKER"'],
      [["note", "apart", "-"], "does not read standard input"],
      [["edit", "apart", "-d", "-"], "does not read standard input"],
      [["done", "apart", "-m", "-"], "does not read standard input"],
    ];
    for (const [args, advice] of slips)
      expect(repo.error(...args)).toEqual({ status: 2, code: "usage", message: expect.stringContaining(advice) });
    expect(repo.json("add", "--", "--force is ignored").title).toBe("--force is ignored");
    repo.json("claim", "apart", "--as", "Ann");
    expect(repo.json("list", "--assignee", "ann")).toMatchObject([{ id: "apart" }]);
  });

  test("bad usage exits 2, a refusal exits 1, and several ids change together or not at all", () => {
    const repo = plan();
    for (const args of [["nonsense"], ["add"], ["list", "--status", "soon"]])
      expect(repo.error(...args)).toMatchObject({ status: 2, code: "usage" });
    expect(repo.error("edit", "apart", "absent", "-p", "0")).toMatchObject({ status: 1, code: "not_found" });
    expect(repo.read(file("apart"))).not.toContain("priority");
    expect(repo.json("done", "apart", "index")).toMatchObject([
      { status: "done", priority: 2 },
      { madeReady: ["query"] },
    ]);
  });

  test("long output arrives whole, and a closed pipe ends it quietly", () => {
    const repo = project();
    repo.write(file("long"), `# Long\n${"line\n".repeat(150_000)}`);
    expect(repo.json("show", "long").description).toHaveLength(749_999);
    const script = '{ "$@"; echo "exit $?" >&2; } | head -n 1';
    const { stdout, stderr } = spawnSync("sh", ["-c", script, "sh", process.execPath, CLI, "show", "long"], {
      cwd: repo.dir,
      encoding: "utf8",
    });
    expect([stdout, stderr]).toEqual(["long  Long\n", "exit 0\n"]);
  });

  test("every command's help has an example, and the manual names it", async () => {
    const program = new Command("coppice");
    await registerCommands(program);
    const manual = new Repo(join(import.meta.dirname, "../docs")).read("commands.md");
    for (const command of program
      .createHelp()
      .visibleCommands(program)
      .filter((each) => each.name() !== "help")) {
      let help = "";
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      expect(help).toContain(`Examples:\n  coppice ${command.name()}`);
      expect(manual).toContain(`\`${command.name()}`);
    }
  });
});

describe("views", () => {
  test("status, tree and why show where the work stands", () => {
    const repo = plan();
    repo.json("claim", "index");
    expect(repo.json("status")).toMatchObject({
      counts: { open: 4, in_progress: 1, done: 0, ready: 1 },
      next: [{ id: "apart" }],
      inProgress: [{ id: "index" }],
      projects: [{ id: "search", progress: { finished: 0, total: 2 } }],
      runs: [],
    });
    expect(repo.run("why", "docs").stdout).toMatchInlineSnapshot(`
      "docs is not ready  Docs
        waits for search  Search
          waits for its child index  Index
          waits for its child query  Query
            waits for index  Index

      It comes down to
      index is held by tester  Index
      "
    `);
    repo.json("done", "index", "apart");
    expect(repo.run("tree").stdout).toMatchInlineSnapshot(`
      "search  open   Search  (1/2)
      ├─ index  done   Index
      └─ query  ready  Query
      docs  open   Docs  (after search)
      "
    `);
  });

  test("status shows a live run, and then that it was killed", async () => {
    const repo = plan();
    const run = repo.start("run", "search", "--verify", "true", "--exec", `while kill -0 $PPID; do sleep 0.1; done`);
    await run.printed(/index/);
    await expect
      .poll(() => repo.json("status").runs, { timeout: 60_000 })
      .toMatchObject([{ state: "running", target: "main", attempts: [{ task: "index" }] }]);
    run.child.kill("SIGKILL");
    await run.ended;
    expect(repo.run("status").stdout).toContain("was killed");
  });

  test("graph marks the critical path, and keeps a title as text", () => {
    const repo = plan('$(touch x); "$& <b> \\');
    expect(repo.json("graph").criticalPath).toEqual(["index", "query", "docs"]);
    expect(repo.run("graph", "search").stdout).toMatchInlineSnapshot(`
      "flowchart LR
        n0["Search<br>search, open"]
        n1["Index<br>index, open"]:::critical
        n2["#36;(touch x); #34;#36;#38; #60;b#62; #92;<br>query, open"]:::critical
        n1 -.-> n0
        n1 ==> n2
        n2 -.-> n0
        classDef critical stroke:#d9480f,stroke-width:3px
        classDef finished color:#868e96,stroke:#868e96
      "
    `);
    expect(repo.run("graph", "search", "--format", "dot").stdout).toMatchInlineSnapshot(`
      "digraph tasks {
        rankdir=LR
        node [shape=box style=rounded]
        n0 [label="Search\\nsearch, open"]
        n1 [label="Index\\nindex, open" class=critical color="#d9480f" penwidth=3]
        n2 [label="$(touch x); \\"$&amp; <b> \\\\\\nquery, open" class=critical color="#d9480f" penwidth=3]
        n1 -> n0 [style=dotted]
        n1 -> n2 [class=critical color="#d9480f" penwidth=3]
        n2 -> n0 [style=dotted]
      }
      "
    `);
  });

  test("lines fit the terminal, and task text cannot control it", () => {
    const terminal = onTerminal(plan(`\u001b[31m\u001b]0;x\u0007红\r\u202e${"宽字符".repeat(20)}`));
    for (const command of [["list"], ["tree"], ["why", "docs"], ["show", "query"]]) {
      const { stdout } = terminal.run(...command);
      expect(stdout).toContain("红");
      expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
      if (command[0] !== "show")
        expect(Math.max(...stdout.split("\n").map((line) => stringWidth(line)))).toBeLessThanOrEqual(40);
    }
  });
});

test("edit opens $EDITOR only on a terminal, and names what the edit broke", () => {
  const repo = plan();
  const editorWriting = (text) => {
    repo.write("edited text", text);
    return onTerminal(repo, { EDITOR: "cp 'edited text'" });
  };
  expect(new Repo(repo.dir, { EDITOR: "true" }).error("edit", "apart").code).toBe("usage");
  expect(editorWriting("---\ntitle: a: b\n---\n").error("edit", "apart").message).toContain("apart.md:2");
  expect(editorWriting("# Mended").json("edit", "apart").title).toBe("Mended");
});

test("completion offers commands, flags, values and task ids", () => {
  const repo = plan();
  const offered = (...words) => repo.run("__complete", "--", ...words).stdout.match(/^[^\t\n]+/gm);
  expect(offered("--json", "arc")).toEqual(["archive"]);
  expect(offered("list", "--sta")).toEqual(["--status"]);
  expect(offered("list", "--status", "in")).toEqual(["in_progress"]);
  expect(offered("dep", "add", "docs", "ap")).toEqual(["apart"]);
  expect(offered("note", "docs", "")).toBeNull();

  const script = `coppice() { "$0" "$CLI" "$@"; }; eval "$(coppice completion bash)"
    COMP_WORDS=(coppice show qu) COMP_CWORD=2; _coppice; echo "\${COMPREPLY[@]}"`;
  const env = { ...repo.env, CLI };
  expect(execFileSync("bash", ["-c", script, process.execPath], { cwd: repo.dir, env, encoding: "utf8" })).toBe(
    "query\n",
  );
});

test("why gives the reason with which a task was blocked", () => {
  const repo = plan();
  repo.json("block", "index", "-m", "No key\nyet");
  const cause = "index is blocked  Index\n  Reason: No key yet\n";
  expect(repo.run("why", "index").stdout).toBe(cause);
  expect(repo.run("why", "query").stdout).toContain(`It comes down to\n${cause}`);
});
