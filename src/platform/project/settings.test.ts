import { expect, test } from "vitest";
import { Repo, scratch } from "../../../test/support/repo.ts";
import { readSettings, requireSettings } from "./settings.ts";

function rootWith(text) {
  const folder = new Repo(scratch());
  folder.write(".coppice/config.yaml", text);
  return folder.dir;
}

const CLEAN = "tasks: docs/tasks\nlease: 90m\nidleTimeout: 5m\ncopy: [.env]\njobs: 3\nverify: npm test\n";

test.each([
  ["nothing unusual", CLEAN],
  ["CRLF and a byte order mark", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["other spellings of keys", CLEAN.replace("idleTimeout", "idle_timeout").replace("lease", "Lease")],
  [
    "other spellings of values",
    CLEAN.replace("docs/tasks", ".\\docs\\tasks\\").replace("90m", "1h 30m").replace("3\n", '"3"\n'),
  ],
  ["a single value for a list", CLEAN.replace("[.env]", ".env")],
  ["a document marker and empty keys", `---\n${CLEAN}retries:\n`],
])("settings with %s read the same", (_name, text) => {
  expect(readSettings(rootWith(text))).toMatchObject({
    settings: {
      tasks: "docs/tasks",
      lease: 5_400_000,
      idleTimeout: 300_000,
      copy: [".env"],
      jobs: 3,
      verify: "npm test",
      retries: 2,
    },
    errors: [],
    warnings: [],
  });
});

test.each([
  ["lease: 30", /:2: lease: "30" is not a length of time/],
  ["tasks: ../elsewhere", /:2: tasks: expected a path inside the repository/],
  ["jobs: many", /:2: jobs: expected a whole number/],
  ["jobs: true", /:2: jobs: expected a whole number/],
  ["Verify: make", /:2: Verify: it is given twice/],
])("%j is named with its line, the rest is read, and a run refuses to start", (line, message) => {
  const root = rootWith(`verify: npm test\n${line}\n`);
  expect(readSettings(root)).toMatchObject({
    settings: { verify: "npm test" },
    errors: [expect.stringMatching(message)],
  });
  expect(() => requireSettings(root)).toThrow(message);
});

test("conflict markers are an error, an unknown key a warning, and a newer format a refusal", () => {
  expect(readSettings(rootWith("<<<<<<< HEAD\njobs: 1\n")).errors).toEqual([
    ".coppice/config.yaml:1: a merge conflict is unresolved",
  ]);
  expect(readSettings(rootWith("verfy: x\n")).warnings).toEqual([expect.stringMatching(/:1: verfy: no such setting/)]);
  expect(() => readSettings(rootWith("version: 2\n"))).toThrow(/newer Coppice/);
});
