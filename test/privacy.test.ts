import { chmodSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { Repo, scratch } from "./support/repo.ts";
import { runJson, runProject, statuses, WRITE, writeTasks } from "./support/run.ts";

/** All that leaves the machine: the target, the state branch, an export and the task files. */
function whatTravels(repo) {
  const remote = new Repo(scratch());
  remote.git("init", "--bare", "-b", "main");
  repo.git("remote", "add", "origin", remote.dir);
  repo.json("sync");
  repo.git("add", ".coppice");
  repo.git("commit", "-m", "Keep the tasks");
  repo.git("push", "origin", "main");
  return remote.git("log", "-p", "--all") + repo.run("export").stdout;
}

test("what an agent, a hook or a check prints is shown here, and goes nowhere else", () => {
  const { repo, out } = runProject({ retries: 1, flakyRetries: 0 });
  writeTasks(repo, { agent: {}, hook: {}, check: {}, lands: {} });
  const failIf = (name) => `test ! -e ${name}.txt || { echo "Error: printed by the ${name}"; false; }`;
  repo.write(".git/hooks/pre-commit", `#!/bin/sh\n${failIf("hook")}\n`, { mode: 0o755 });
  const agent = `cat > "$OUT/$COPPICE_TASK_ID"; ${WRITE}; echo printed in passing; ${failIf("agent")}`;

  const { unfinished } = runJson(repo, "--exec", agent, "--verify", failIf("check"));

  expect(statuses(repo)).toEqual({ agent: "failed", hook: "failed", check: "failed", lands: "done" });
  for (const { id, lines } of unfinished) {
    const shown = ["show", "log", "why"].map((command) => repo.run(command, id).stdout);
    for (const here of [lines.join(), out.read(id), ...shown]) expect(here).toContain(`Error: printed by the ${id}`);
  }
  const travelled = whatTravels(repo);
  expect(travelled).toContain("A commit hook refused the work.");
  expect(travelled).not.toContain("printed");
});

test("what an agent says on purpose travels, without the project's secrets", () => {
  const { repo } = runProject({ copy: [".env"], passEnv: ["SERVICE_TOKEN"] }, { ".gitignore": ".env\n" });
  repo.write(".env", "PORT=3000\r\nDATABASE_PASSWORD=from-the-file\r\n");
  repo.env.SERVICE_TOKEN = "from-the-environment";
  writeTasks(repo, { finishes: {}, blocks: {} });
  const agent = `said="3000 $(tail -n 1 .env | tr -d '\\r') $SERVICE_TOKEN $(base64 < .env)"
    if [ "$COPPICE_TASK_ID" = blocks ]; then coppice block blocks -m "Reason $said"; exit; fi
    ${WRITE}; git add .; git commit -qm "Subject $said"
    coppice note finishes "Note $said"; coppice add "Title $said" -d "Description $said" --kind draft
    coppice done finishes -m "Resolution $said"`;

  expect(runJson(repo, "--exec", agent).landed).toMatchObject([{ id: "finishes" }]);

  const travelled = whatTravels(repo);
  for (const kind of ["Reason", "Subject", "Note", "Title", "Description", "Resolution"])
    expect(travelled).toContain(`${kind} 3000 DATABASE_PASSWORD=[removed] [removed] [removed]`);
  expect(travelled).not.toContain("from-the");
});

test("the store is closed to other users, even one that was made open to them", () => {
  const { repo } = runProject();
  const modeOfStore = () => statSync(repo.path(".git/coppice")).mode & 0o777;
  expect(modeOfStore()).toBe(0o700);
  chmodSync(repo.path(".git/coppice"), 0o755);
  repo.json("list");
  expect(modeOfStore()).toBe(0o700);
});
