import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { Repo } from "./support/repo.ts";
import {
  gate,
  landedIds,
  outcomes,
  runJson,
  runProject,
  statuses,
  summaryOf,
  WRITE,
  writeTasks,
} from "./support/run.ts";

const ASK = 'coppice ask "$COPPICE_TASK_ID" "Which digest?" --option SHA-256 --option SHA-512';

test("a question reaches the person everywhere, costs no retry, and the whole thread reaches every later attempt", () => {
  const { repo, out } = runProject({ retries: 1, notify: 'cat >> "$OUT/notices"', verify: "! grep -s wrong a.txt" });
  writeTasks(repo, { a: {} });
  const need = {
    id: "a",
    title: "a",
    reason: "question",
    detail: "Which digest?",
    options: ["SHA-256", "SHA-512"],
    next: "coppice answer a TEXT",
  };
  expect(runJson(repo, "--exec", `echo half > half.txt; ${ASK}`)).toMatchObject({ status: 1, needsYou: [need] });
  expect(repo.json("report")).toMatchObject({ landed: [], running: [], needsYou: [need], attempts: 1 });
  expect(repo.run("status").stdout).toMatch(/^Needs you:\n {2}a {2}a: asks: Which digest\?\n {4}1\. SHA-256/);
  expect(out.read("notices").trim().split("\n").map(JSON.parse)).toMatchObject([
    { event: "needs_you", id: "a", reason: "question", text: expect.stringContaining("Which digest?") },
    { event: "run_ended", landed: 0, needsYou: 1 },
  ]);

  repo.json("answer", "a", "2", "--as", "Robin");
  expect(repo.error("answer", "a", "again").code).toBe("invalid_transition");
  const agent = 'cat > "$OUT/prompt"; [ "$COPPICE_ATTEMPT" = 2 ] && echo wrong > a.txt || echo right > a.txt';
  repo.run("run", "--review=human", "--exec", agent);
  repo.json("reject", "a", "-m", "Spell it out", "--as", "Robin");
  repo.json("note", "a", "And keep it short", "--as", "Sam");
  expect(runJson(repo, "--exec", agent).status).toBe(0);
  expect(out.read("prompt")).toMatch(
    /Question from agent:exec: Which digest\?[\s\S]*Answer from Robin: SHA-512\s+Feedback from Robin: Spell it out\s+Note from Sam: And keep it short/,
  );
  expect([outcomes(repo, "a"), repo.read("half.txt"), repo.json("report").needsYou]).toEqual([
    ["asked", "rejected", "landed"],
    "half\n",
    [],
  ]);
});

test("last words and a failing check's lines are in the report, and in no notice", () => {
  const { repo, out } = runProject({
    retries: 0,
    notify: 'cat >> "$OUT/notices"; echo "$GH_TOKEN$LINEAR_API_KEY" > "$OUT/lent"',
    verify: "test ! -e b.txt || { echo Error: printed by the check; false; }",
  });
  Object.assign(repo.env, { GH_TOKEN: "for-gh", LINEAR_API_KEY: "withheld" });
  writeTasks(repo, { a: {}, b: {} });
  const { stdout } = repo.run(
    "run",
    "--exec",
    `[ $COPPICE_TASK_ID = a ] && echo "Shall I, printed the agent?" || ${WRITE}`,
  );
  for (const text of [stdout, repo.run("report").stdout])
    for (const part of [
      /printed the agent\?\s+Next: coppice answer a/,
      /Error: printed by the check\s+Next: coppice take b/,
    ])
      expect(text).toMatch(part);
  expect(out.read("notices").match(/needs_you|printed/g)).toEqual(["needs_you", "needs_you"]);
  expect(out.read("lent")).toBe("for-gh\n");
});

test("a note to a shell command's task gives it another turn before anything lands", async () => {
  const { repo } = runProject({ retries: 0 });
  writeTasks(repo, { a: {} });
  const turn = gate();
  const run = repo.start(
    "run",
    "--json",
    "--exec",
    `if grep -q "in memory"; then echo memory > a.txt; else echo redis > a.txt; ${turn.wait}; fi`,
  );
  const goOn = await turn.reached();
  expect(repo.json("tell", "a", "Keep it in memory").reaches).toBe("now");
  await goOn();
  expect(summaryOf(await run.ended).status).toBe(0);
  expect([outcomes(repo, "a"), repo.read("a.txt")]).toEqual([["told", "landed"], "memory\n"]);
});

test("take stops the agent and gives its work, and land refuses it until the check passes", async () => {
  const { repo, out } = runProject({ verify: "test ! -e a.txt || grep -q whole a.txt" });
  repo.env.XDG_DATA_HOME = out.path("data");
  writeTasks(repo, { a: {} });
  const turn = gate();
  const run = repo.start("run", "--json", "--exec", `echo half > a.txt; ${turn.wait}`);
  await turn.reached();
  const { task, path } = JSON.parse((await repo.start("take", "a", "--json").ended).stdout);
  await run.ended;
  const mine = new Repo(path, repo.env);
  expect([task.status, task.assignee, mine.read("a.txt")]).toEqual(["in_progress", "tester", "half\n"]);

  expect(mine.error("land", "a").message).toMatch(/did not land/);
  expect([statuses(repo), repo.json("take", "a").path]).toEqual([{ a: "in_progress" }, path]);
  mine.write("a.txt", "whole\n");
  mine.commit("Make it whole");
  expect(mine.json("land", "a")).toMatchObject({ task: { status: "done" }, commit: repo.git("rev-parse", "main") });
  expect([repo.read("a.txt"), repo.git("log", "-1", "--format=%s"), existsSync(path)]).toEqual([
    "whole\n",
    "Make it whole",
    false,
  ]);
  expect(repo.git("branch", "--list", "coppice/*")).toBe("");
});

test("undo reverts through the check, names what is on top, and gives the reason to the next attempt", () => {
  const { repo, out } = runProject({ verify: "test ! -e b.txt || test -e a.txt" });
  writeTasks(repo, { a: {}, b: { dependsOn: ["a"] }, c: { dependsOn: ["b"] } });
  runJson(repo, "--exec", WRITE);
  expect(repo.error("undo", "a", "-m", "Wrong").message).toMatch(/cannot be undone[\s\S]*undoing first: c, b/);
  expect(repo.json("undo", "b", "-m", "It breaks the export")).toMatchObject({
    task: { status: "open" },
    onTop: [{ id: "c", overlaps: false }],
  });
  expect([repo.git("ls-files", "*.txt"), repo.json("report").landed.map(({ id }) => id)]).toEqual([
    "a.txt\nc.txt",
    ["a", "c"],
  ]);
  runJson(repo, "--exec", `cat > "$OUT/prompt"; ${WRITE}`);
  expect([out.read("prompt"), landedIds(repo)]).toEqual([
    expect.stringContaining("It breaks the export"),
    ["a", "b", "c", "b"],
  ]);
});

test("a run can be for several roots or a label, and a draft can be previewed", () => {
  const { repo } = runProject();
  writeTasks(repo, {
    a: {},
    b: {},
    c: { labels: ["Quick"], kind: "project" },
    d: { parent: "c" },
    e: {},
    f: { kind: "draft" },
    g: { parent: "f" },
  });
  expect(runJson(repo, "a", "b", "--exec", WRITE).status).toBe(0);
  expect(runJson(repo, "--label", "quick", "--exec", WRITE).status).toBe(0);
  expect(statuses(repo)).toEqual({ a: "done", b: "done", c: "done", d: "done", e: "open", f: "open", g: "open" });
  expect(repo.error("run", "--label", "slow", "--exec", WRITE).code).toBe("not_found");
  expect(repo.json("run", "f", "--dry-run").order).toMatchObject([{ id: "g" }]);
});
