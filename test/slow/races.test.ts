import { expect, test } from "vitest";
import { project, Repo, scratch } from "../support/repo.ts";

const SIXTEEN = Array.from({ length: 16 }, (_, n) => n);

/** Starts a process for each command before any has ended. */
function together(repo, commands) {
  return Promise.all(commands.map((args) => repo.start("--json", ...args).ended));
}

function withTasks(ids) {
  const repo = project();
  for (const id of ids) repo.write(`.coppice/tasks/${id}.md`, `# Task ${id}\n`);
  return repo;
}

const failures = (results) =>
  results.filter(({ status }) => status !== 0).map(({ stderr }) => JSON.parse(stderr.trim().split("\n").at(-1)).error);

test("of 16 that claim one task, in a clone that has no database yet, one wins", async () => {
  const origin = withTasks(["only"]);
  origin.commit();
  const repo = new Repo(scratch());
  repo.git("clone", origin.dir, ".");
  const results = await together(
    repo,
    SIXTEEN.map((n) => ["claim", "only", "--as", `agent-${n}`]),
  );
  const winner = `agent-${results.findIndex(({ status }) => status === 0)}`;
  expect(failures(results)).toEqual(Array(15).fill({ code: "held", message: expect.stringContaining(`${winner} `) }));
  expect(repo.json("show", "only")).toMatchObject({ assignee: winner, history: [{ event: "claim" }] });
});

test("16 that drain a backlog from two worktrees never get the same task", async () => {
  const ids = Array.from({ length: 20 }, (_, n) => `t-${n + 10}`);
  const repo = withTasks(ids);
  repo.commit();
  const worktree = new Repo(scratch());
  repo.git("worktree", "add", "--detach", worktree.dir);
  const drain = async (n) => {
    const { status, stdout, stderr } = await (n % 2 ? repo : worktree).start("claim", "--json", "--as", `agent-${n}`)
      .ended;
    if (status === 0) return [JSON.parse(stdout).id, ...(await drain(n))];
    expect(JSON.parse(stderr).error.code).toBe("nothing_ready");
    return [];
  };
  expect((await Promise.all(SIXTEEN.map(drain))).flat().sort()).toEqual(ids);
});

test.each([
  [
    "adds",
    (n) => ["add", `t-${n}`],
    (repo) =>
      repo
        .json("list")
        .filter(({ id }) => id.length === 10)
        .map(({ title }) => title),
  ],
  [
    "notes on one task",
    (n) => ["note", "target", `t-${n}`],
    (repo) => repo.json("show", "target").notes.map(({ text }) => text),
  ],
  [
    "new dependencies of one task",
    (n) => ["dep", "add", "target", `t-${n}`],
    (repo) => repo.read(".coppice/tasks/target.md").match(/t-\d+/g),
  ],
])("16 %s at once are all kept", async (_what, command, kept) => {
  const names = SIXTEEN.map((n) => `t-${n}`);
  const repo = withTasks(["target", ...names]);
  expect(failures(await together(repo, SIXTEEN.map(command)))).toEqual([]);
  expect(kept(repo).sort()).toEqual(names.sort());
});

test("of two racing dependencies that would make a cycle, exactly one is refused", async () => {
  const pairs = SIXTEEN.slice(0, 6).map((n) => [`a${n}`, `b${n}`]);
  const repo = withTasks(pairs.flat());
  const results = await together(
    repo,
    pairs.flatMap(([a, b]) => [
      ["dep", "add", a, b],
      ["dep", "add", b, a],
    ]),
  );
  expect(failures(results).map(({ code }) => code)).toEqual(pairs.map(() => "cycle"));
  expect(repo.json("ready")).toHaveLength(pairs.length);
});
