import { expect, test } from "vitest";
import { gate, landedIds, outcomes, runJson, runProject, summaryOf, writeTasks } from "../support/run.ts";

const FILES = {
  "CHANGELOG.md": "# Changes\n\n- First.\n",
  "tools.py": "def first():\n    pass\n\n\ndef second():\n    pass\n\n\ndef third():\n    pass\n",
  "count.txt": "0\n",
};
const ADD_ENTRY = 'echo "- $COPPICE_TASK_ID." >> CHANGELOG.md';

/** Both tasks start from the same commit, since the second is given its worktree before either has finished. */
function race(one, two, files = {}) {
  const { repo, out } = runProject({ retries: 0 }, { ...FILES, ...files });
  writeTasks(repo, { one: {}, two: {} });
  out.write("one", one);
  out.write("two", two);
  const run = () =>
    runJson(
      repo,
      "-j",
      "2",
      "--verify",
      "true",
      "--exec",
      'cat > "$OUT/prompt-$COPPICE_ATTEMPT"; sh -e "$OUT/$COPPICE_TASK_ID"',
    );
  const all = () => ["one", "two"].flatMap((id) => outcomes(repo, id)).sort();
  return { repo, out, run, all };
}

test("additions at one place land with a turn each, through the repository's line endings, and the log says so", () => {
  const agent = `printf -- '- %s.\\r\\n' $COPPICE_TASK_ID >> CHANGELOG.md; printf '\\n\\ndef %s():\\n    pass\\n' $COPPICE_TASK_ID >> tools.py`;
  const { repo, run, all } = race(agent, agent, { ".gitattributes": "*.md text eol=crlf\n" });
  expect(run().status).toBe(0);
  expect(all()).toEqual(["landed", "landed"]);

  const [first, second] = landedIds(repo);
  expect(repo.git("show", "main:CHANGELOG.md")).toBe(`# Changes\n\n- First.\n- ${first}.\n- ${second}.`);
  expect(repo.read("tools.py")).toBe(
    `${FILES["tools.py"]}\n\ndef ${first}():\n    pass\n\n\ndef ${second}():\n    pass\n`,
  );
  expect(repo.json("log", first).attempts[0].merged).toEqual([]);
  expect(repo.run("log", second).stdout).toContain("by whole entries: CHANGELOG.md, tools.py.");
});

test("work that goes back has markers only where it must, and uses no retry", () => {
  const agent = `if [ $COPPICE_ATTEMPT = 1 ]; then ${ADD_ENTRY}; else git grep -l '^<<<<' > "$OUT/marked"; fi; echo $COPPICE_TASK_ID > count.txt`;
  const { repo, out, run, all } = race(agent, agent);
  expect(run().status).toBe(0);
  expect(all()).toEqual(["conflict", "landed", "landed"]);
  expect(out.read("marked")).toBe("count.txt\n");
  expect(repo.read("CHANGELOG.md")).toBe(
    `${FILES["CHANGELOG.md"]}${landedIds(repo)
      .map((id) => `- ${id}.\n`)
      .join("")}`,
  );
});

test("two definitions of one name go back to the agent, even where git would merge them", () => {
  const define = (before) =>
    `if [ $COPPICE_ATTEMPT = 1 ]; then awk '/def ${before}/ { print "def helper():\\n    return \\"${before}\\"\\n\\n" } 1' tools.py > new; mv new tools.py; else git checkout -q HEAD tools.py; touch done; fi`;
  const { repo, out, run, all } = race(define("first"), define("third"));
  expect(run().status).toBe(0);
  expect(all()).toEqual(["conflict", "landed", "landed"]);
  expect(out.read("prompt-2")).toContain('"helper" twice in tools.py.');
  expect(repo.read("tools.py").match(/def helper/g)).toHaveLength(1);
});

test("an item that both have moved is not left in two places, as git would leave it", () => {
  const list = (...names) => names.map((name) => `- ${name}.\n`).join("");
  const write = (...names) => `printf -- '${list(...names)}' > list.md`;
  const files = { "list.md": list(..."xabcdef") };
  const { repo, run, all } = race(write(..."abcxdef"), write(..."abcdefx"), files);
  expect(run().status).toBe(0);
  expect(all()).toEqual(["landed", "landed"]);
  expect(repo.read("list.md")).toBe(list(..."abcxdef"));
});

test.each([
  ["-merge", undefined, ["conflict", "landed", "landed"]],
  ["binary", undefined, ["conflict", "landed", "landed"]],
  ["merge=own", "false", ["conflict", "landed", "landed"]],
  ["merge=own", "sort -u -o %A %A %B", ["landed", "landed"]],
  ["merge=union", undefined, ["landed", "landed"]],
])("a file marked %s (driver: %s) is left to git", (attribute, driver, expected) => {
  const agent = `git checkout -q HEAD CHANGELOG.md; ${ADD_ENTRY}`;
  const { repo, run, all } = race(agent, agent, { ".gitattributes": `CHANGELOG.md ${attribute}\n` });
  if (driver) repo.git("config", "merge.own.driver", driver);
  expect(run().status).toBe(0);
  expect(all()).toEqual(expected);
  expect(["one", "two"].flatMap((id) => repo.json("log", id).attempts.flatMap(({ merged }) => merged))).toEqual([]);
});

test("accepting merges with what has landed since", () => {
  const { repo } = runProject({}, FILES);
  writeTasks(repo, { one: {} });
  runJson(repo, "--review=human", "--exec", ADD_ENTRY);
  repo.write("CHANGELOG.md", `${FILES["CHANGELOG.md"]}- By hand.\n`);
  repo.git("commit", "-am", "Add an entry");
  repo.json("accept", "one");
  expect(repo.read("CHANGELOG.md")).toBe(`${FILES["CHANGELOG.md"]}- By hand.\n- one.\n`);
});

test("of many tasks that change one line, none loses twice", () => {
  const { repo } = runProject({ retries: 0 }, FILES);
  const ids = ["a", "b", "c", "d", "e", "f"];
  writeTasks(repo, Object.fromEntries(ids.map((id) => [id, {}])));
  const agent = 'echo "$(git show HEAD:count.txt) $COPPICE_TASK_ID" > count.txt';
  expect(runJson(repo, "-j", "3", "--verify", "true", "--exec", agent).status).toBe(0);
  expect(repo.read("count.txt")).toBe(`0 ${landedIds(repo).join(" ")}\n`);
  expect(Math.max(...ids.map((id) => outcomes(repo, id).length))).toBe(2);
});

test("work that waits for a task goes on when that task is cancelled", async () => {
  const { repo } = runProject({}, FILES);
  writeTasks(repo, { one: {}, two: {}, late: {} });
  const [retry, late] = [gate(), gate()];
  const agent = `case $COPPICE_TASK_ID.$COPPICE_ATTEMPT in
    late.1) ${late.wait};;
    one.2 | two.2) ${retry.wait};;
  esac; echo $COPPICE_TASK_ID > count.txt`;
  const running = repo.start("run", "--json", "-j", "3", "--exec", agent);
  await retry.reached();
  await (await late.reached())();
  await expect.poll(() => repo.json("show", "late").status, { timeout: 60_000 }).toBe("review");
  repo.json("cancel", landedIds(repo).includes("one") ? "two" : "one");
  expect(summaryOf(await running.ended).status).toBe(0);
  expect(repo.read("count.txt")).toBe("late\n");
});
