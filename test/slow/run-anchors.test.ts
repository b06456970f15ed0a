import { expect, test } from "vitest";
import { gate, landedIds, runJson, runProject, WRITE } from "../support/run.ts";

const CODE =
  "export function login(user) {\n  return user.token;\n}\n\nexport function logout(user) {\n  user.token = null;\n}\n";

test("the prompt holds the anchored code as it is in the agent's own worktree", () => {
  const { repo, out } = runProject({}, { "auth.js": CODE });
  const first = repo.add("Rename the file and check expiry");
  const second = repo.add("Log logins", "--at", "auth.js#login", "--after", first);
  const change =
    "git mv auth.js session.js; sed -i.old 's/return user.token/return user.valid \\&\\& user.token/' session.js; rm *.old";
  runJson(
    repo,
    "--into",
    "other",
    "--exec",
    `if [ $COPPICE_TASK_ID = ${first} ]; then ${change}; else cat > "$OUT/prompt"; ${WRITE}; fi`,
  );
  expect(landedIds(repo, "other")).toEqual([first, second]);
  expect(out.read("prompt")).toMatch(/session\.js:1-3 login, changed since[\s\S]*user\.valid && user\.token/);
  expect(out.read("prompt")).not.toContain("user.token = null");
});

test("a huge anchor is cut to the prompt's budget", () => {
  const { repo, out } = runProject({}, { "data.txt": "A line of text.\n".repeat(50_000) });
  repo.add("Tidy", "--at", "data.txt");
  runJson(repo, "--exec", `cat > "$OUT/prompt"; ${WRITE}`);
  expect(out.read("prompt")).toContain("more characters cut");
  expect(out.read("prompt").length).toBeLessThan(30_000);
});

test("a task whose anchors are all gone is blocked, and no agent is started", () => {
  const { repo } = runProject({}, { "auth.js": CODE, "other.js": "export const other = 1;\n" });
  const gone = repo.add("Gone", "--at", "auth.js#login");
  const half = repo.add("Half gone", "--at", "auth.js#login", "--at", "other.js");
  repo.git("rm", "auth.js");
  repo.git("commit", "-m", "Remove");
  expect(runJson(repo, "--exec", WRITE).unfinished).toMatchObject([{ id: gone, status: "blocked" }]);
  expect(repo.json("show", gone).evidence).toContain("is gone: auth.js#login");
  expect(repo.json("log", gone).attempts).toMatchObject([{ agent: null, transcript: [] }]);
  expect(landedIds(repo)).toEqual([half]);
});

test("tasks on overlapping code take turns, and others fill the slots", async () => {
  const { repo } = runProject({}, { "auth.js": CODE });
  const whole = repo.add("Whole function", "--at", "auth.js#login");
  const line = repo.add("One line of it", "--at", "auth.js:2-2");
  const other = repo.add("Its neighbour", "--at", "auth.js#logout");
  const { wait, reached } = gate();
  const run = repo.start("run", "-j", "2", "--exec", `[ $COPPICE_TASK_ID != ${whole} ] || ${wait}; ${WRITE}`);
  const release = await reached();
  await run.printed(new RegExp(`landed +${other}`));
  await release();
  expect((await run.ended).stdout).toMatch(new RegExp(`landed +${whole}[\\s\\S]*working +${line}`));
});
