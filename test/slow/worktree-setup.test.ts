import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { gate, outcomes, runJson, runProject, statuses, WRITE, writeTasks } from "../support/run.ts";

test.each([
  [{}, 5],
  [{ setupInputs: ["README.md"] }, 2],
])(
  "a set-up that may build runs for each commit, with nothing left of the last, unless %o says when",
  (settings, times) => {
    const setup = 'echo >> "$OUT/setups"; test ! -e built; mkdir built; ls > built/from';
    const { repo, out } = runProject({ setup: `set -e; ${setup}`, verify: "test -e built/from", ...settings });
    writeTasks(repo, { a: {}, b: {} });
    expect(runJson(repo, "--exec", WRITE, "-j", "1").status).toBe(0);
    expect(out.read("setups")).toHaveLength(times);
    expect(repo.git("ls-files")).toBe("README.md\na.txt\nb.txt");
  },
);

test("whatever leads into the checkout leads into the worktree, but for the user's own tools and files", () => {
  const { repo, out } = runProject({ verify: "answer && helper", retries: 0 }, { ".gitignore": ".tools\nkey\n" });
  repo.write("bin/answer", "#!/bin/sh\n", { mode: 0o755 });
  repo.commit();
  repo.write(".tools/helper", '#!/bin/sh\necho "$NODE_PATH $KEY_FILE" > "$OUT/seen"\n', { mode: 0o755 });
  repo.write("key", "");
  Object.assign(repo.env, {
    PATH: `${repo.path("bin")}:${repo.path(".tools")}:${repo.env.PATH}`,
    NODE_PATH: repo.path("lib"),
    KEY_FILE: repo.path("key"),
  });
  writeTasks(repo, { breaks: {}, deletes: {}, right: {} });
  runJson(
    repo,
    "--exec",
    `case $COPPICE_TASK_ID in breaks) echo false >> bin/answer;; deletes) rm bin/answer;; esac; ${WRITE}`,
  );
  expect(statuses(repo)).toEqual({ breaks: "failed", deletes: "failed", right: "done" });
  expect(out.read("seen")).toMatch(new RegExp(`^${out.dir}/cache/.*/checks/lib ${repo.path("key")}\n$`));
});

test("the check sees the whole of a sparse checkout", () => {
  const { repo } = runProject(
    { verify: "cmp app/name lib/name", retries: 0 },
    { "app/name": "old", "lib/name": "old" },
  );
  repo.git("sparse-checkout", "set", "app");
  writeTasks(repo, { a: {} });
  runJson(repo, "--exec", "echo new | tee app/name lib/name");
  expect([outcomes(repo, "a"), repo.git("show", "main:lib/name"), readdirSync(repo.dir).includes("lib")]).toEqual([
    ["landed"],
    "new",
    false,
  ]);
});

test("no two worktrees share a port, even across projects", async () => {
  const firsts = [];
  for (const _project of [1, 2]) {
    const { repo, out } = runProject({ verify: 'echo $COPPICE_PORT >> "$OUT/ports"' });
    const { wait, reached } = gate();
    writeTasks(repo, { a: {} });
    repo.start("run", "--exec", `echo $COPPICE_PORT >> "$OUT/ports"; ${wait}`);
    await reached();
    firsts.push(...out.read("ports").trim().split("\n").map(Number));
  }
  expect(new Set(firsts.map((port) => port / 10)).size).toBe(4);
  expect(firsts.filter((port) => port % 10 !== 0)).toEqual([]);
});
