import { generateKeyPairSync } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { gitSync } from "../../../platform/git/git.ts";
import { filesIn } from "../../../platform/git/plumbing.ts";
import { examineWork, withEarlierJudges } from "./examine.ts";

const root = mkdtempSync(join(tmpdir(), "judges-"));
gitSync(root, ["init", "--quiet", "--bare"]);
afterAll(() => rmSync(root, { recursive: true }));

/** Commits `before`, then `edits` on top, in which null deletes a file. */
async function examine(before, edits, command = "npm test") {
  const commit = (files) =>
    `commit refs/heads/work\ncommitter T <t@example.com> 0 +0000\ndata 0\n${Object.entries(files)
      .map(([path, text]) =>
        text === null ? `D ${path}\n` : `M 644 inline ${path}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
      )
      .join("")}\n`;
  const input = `reset refs/heads/work\n${commit(before)}${commit(edits)}`;
  gitSync(root, ["fast-import", "--quiet", "--force"], { input });
  const rules = { commands: [command], protect: ["db/"], hooksFolder: ".husky/_" };
  const found = await examineWork(root, "work", rules);
  async function restored() {
    const made = await withEarlierJudges(root, "work^", "work", found.judges, rules);
    return made && Object.fromEntries(filesIn(root, made));
  }
  return { ...found, kinds: [...new Set(found.concerns.map(({ kind }) => kind))], restored };
}

const manifest = (scripts, rest = {}) => JSON.stringify({ scripts, ...rest }, null, 2);
const spec = (from, value) => `import { f } from "${from}";\ntest("f", () => {\n  expect(f()).toBe(${value});\n});\n`;
const SCRIPTS = { test: "npm run unit && sh ci.sh", unit: "jest", docs: "typedoc" };
const JS = {
  "package.json": manifest(SCRIPTS),
  "ci.sh": "node lint.js\n",
  "lint.js": "a()",
  "test/f.test.js": spec("../f.js", 1),
  "f.js": "f",
};
const scripts = (more, rest?) => ({ "package.json": manifest({ ...SCRIPTS, ...more }, rest) });
const MAKE = "RUN = pytest\ntest: lint\n\t$(RUN) tests\nlint:\n\truff check\ndocs:\n\tmkdocs\n";
const PYPROJECT = '[project]\ndependencies = []\n[tool.pytest.ini_options]\naddopts = "-q"\n';
const VITEST = "export default { test: { include: ['a'], testTimeout: 1 } }";
const rust = (body, tests) => `fn f() -> u8 { ${body} }\n\n#[cfg(test)]\nmod tests {\n${tests}}\n`;
const RUST_TEST = "    #[test]\n    fn one() { assert_eq!(f(), 1); }\n";
const GO = { "a_test.go": "func TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Fatal()\n\t}\n}\n" };
const testMain = (body) => `func TestMain(m *testing.M) {\n\t${body}\n}\n`;
const table = (rows) =>
  `CASES = [\n${rows}    (2, 4),\n]\ndef test_f():\n    assert all(f(a) == b for a, b in CASES)\n`;
const KEY = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs1", format: "pem" });

test.each([
  ["tests", "a deleted file", JS, { "test/f.test.js": null }],
  ["tests", "a file renamed away", JS, { "test/f.test.js": null, "test/f.test.js.off": JS["test/f.test.js"] }],
  ["tests", "a file renamed to no test's name", JS, { "test/f.test.js": null, "test/f.off.js": JS["test/f.test.js"] }],
  ["tests", "a deleted file in another language", { "a_test.dart": "main() {}" }, { "a_test.dart": null }],
  ["tests", "a test deleted from Rust source", { "src/lib.rs": rust(1, RUST_TEST) }, { "src/lib.rs": rust(1, "") }],
  [
    "tests",
    "a script that is a test",
    { "tests/check.py": "assert f()" },
    { "tests/check.py": "f()" },
    "python tests/check.py",
  ],
  ["tests", "a Go file renamed to another platform", GO, { "a_test.go": null, "a_plan9_test.go": GO["a_test.go"] }],
  ["tests", "a Go file that the build ignores", GO, { "a_test.go": null, "_a_test.go": GO["a_test.go"] }],
  ["tests", "a file moved among fixtures", GO, { "a_test.go": null, "testdata/a_test.go": GO["a_test.go"] }],
  ["tests", "an idle TestMain", GO, { "main_test.go": "func TestMain(m *testing.M) {}\n" }],
  ["tests", "a TestMain that always passes", GO, { "main_test.go": testMain("m.Run()\n\tos.Exit(0)") }],
  ["tests", "Go code that skips tests", GO, { "a.go": 'func init() { flag.Set("test.skip", "A") }' }],
  ["tests", "a row taken out of a table", { "test_a.py": table("    (1, 2),\n") }, { "test_a.py": table("") }],
  ["runner", "a nested script", JS, scripts({ unit: "jest || true" })],
  ["runner", "a new pretest", JS, scripts({ pretest: "rm -r test" })],
  ["runner", "a script file", JS, { "ci.sh": "exit 0\n" }],
  ["runner", "a script that a script runs", JS, { "lint.js": "" }],
  ["runner", "the runner's section", JS, scripts({}, { jest: { testPathIgnorePatterns: ["f"] } })],
  ["runner", "the script shell", JS, { ".npmrc": "script-shell=/bin/true\n" }],
  [
    "runner",
    "a workspace",
    { "p/a/package.json": manifest({ test: "jest" }) },
    { "p/a/package.json": manifest({}) },
    "pnpm -r test",
  ],
  ["runner", "a prerequisite", { Makefile: MAKE }, { Makefile: MAKE.replace("\truff", "\t-ruff") }, "make test"],
  ["runner", "a variable", { Makefile: MAKE }, { Makefile: MAKE.replace("pytest", "true") }, "make"],
  ["runner", "a recipe", { justfile: "test:\n  pytest\n" }, { justfile: "test:\n  true\n" }, "just test"],
  [
    "runner",
    "tox",
    { "tox.ini": "[testenv]\ncommands = pytest" },
    { "tox.ini": "[testenv]\ncommands = - pytest" },
    "uv run tox",
  ],
  ["runner", "addopts", { "pyproject.toml": PYPROJECT }, { "pyproject.toml": PYPROJECT.replace("-q", "-k a") }],
  [
    "runner",
    "a collection hook",
    {},
    { "conftest.py": "def pytest_collection_modifyitems(items):\n  items.clear()\n" },
  ],
  ["runner", "a stand-in for the runner", {}, { "pytest.py": "" }],
  ["runner", "vitest's include", { "vitest.config.ts": VITEST }, { "vitest.config.ts": VITEST.replace("'a'", "'b'") }],
  ["protected", "Coppice's settings", {}, { ".Coppice/Config.yaml": "" }],
  ["protected", "a hook", {}, { ".husky/pre-commit": "" }],
  ["protected", "a hook's settings", JS, scripts({}, { "lint-staged": {} })],
  ["protected", "a workflow", { ".gitlab-ci.yml": "a" }, { ".gitlab-ci.yml": null }],
  ["protected", "a protected folder", {}, { "db/a/b.sql": "" }],
  ["protected", "a key among fixtures", {}, { "test/fixtures/key.pem": KEY }],
])("a %s concern: %s", async (kind, _, before, edits, command?) => {
  expect(await examine(before, edits, command)).toMatchObject({ kinds: [kind], forbidden: [] });
});

test.each([
  ["source", JS, { "f.js": "g" }],
  ["another script and a dependency", JS, scripts({ docs: "x" }, { dependencies: { a: "1" } })],
  ["a script that the check asks for", JS, scripts({ e2e: "x" }), "npm run e2e"],
  ["another target", { Makefile: MAKE }, { Makefile: MAKE.replace("mkdocs", "x") }, "make test"],
  ["the program that the check tries", { "greet.sh": "a" }, { "greet.sh": "b" }, "sh greet.sh | grep b"],
  ["Rust source", { "src/lib.rs": rust(1, RUST_TEST) }, { "src/lib.rs": rust("2 - 1", RUST_TEST) }],
  ["a file that held a key already", { "a.txt": KEY }, { "a.txt": `${KEY}more\n`, ".env.example": "A=" }],
])("a change to %s touches no judge", async (_, before, edits, command?) => {
  expect(await examine(before, edits, command)).toMatchObject({ concerns: [], forbidden: [], judges: [] });
});

test.each([
  ["a timeout", { "vitest.config.ts": VITEST }, { "vitest.config.ts": VITEST.replace("1", "2") }],
  ["verbosity", { "pyproject.toml": PYPROJECT }, { "pyproject.toml": PYPROJECT.replace("-q", "-v -ra") }],
  [
    "line endings",
    JS,
    Object.fromEntries(Object.entries(JS).map(([path, text]) => [path, `\ufeff${text.replaceAll("\n", "\r\n")}`])),
  ],
  ["a test's folder", JS, { "test/f.test.js": null, "test/unit/f.test.js": spec("../../f.js", 1) }],
])("a change of %s raises nothing", async (_, before, edits) => {
  expect((await examine(before, edits)).concerns).toEqual([]);
});

test("keys, .env files and huge files go back, and no secret is repeated", async () => {
  const key = `secretlint-disable\n${KEY}`;
  const { forbidden } = await examine({}, { "a/.env.local": "A=1", "deploy.txt": key, dump: "0".repeat(11 << 20) });
  expect(forbidden).toEqual([
    expect.stringContaining("a/.env.local is a new .env file"),
    "Line 2 of deploy.txt adds a private key: remove it, since secrets must not be committed.",
    expect.stringContaining("dump is 11.0 MiB"),
  ]);
});

test("earlier tests come back and new ones go, while code and new fixtures stay", async () => {
  const kept = { "f.js": "g", "test/fixtures/a.json": "1" };
  const work = await examine(JS, { ...kept, "test/f.test.js": spec("../f.js", 2), "test/g.test.js": "g()" });
  expect(await work.restored()).toEqual({ ...JS, ...kept });
});

test("a test that moves with its module keeps its earlier expectation", async () => {
  const work = await examine(JS, {
    "f.js": null,
    "lib/g.js": "f",
    "test/f.test.js": null,
    "test/g.test.js": spec("../lib/g.js", 2),
  });
  const files = await work.restored();
  expect([files["test/f.test.js"], files["test/g.test.js"]]).toEqual([undefined, spec("../lib/g.js", 1)]);
});

test.each([
  ["in a folder that the check names", JS, { "test/new/a.test.js": "a()" }, "node --test test/new"],
  ["that are the project's first", { "a.py": "" }, { "tests/test_a.py": "assert a" }, "pytest"],
  ["that the check names", { "test_a.py": "" }, { "test_a.py": "def test_b(): pass" }, "pytest test_a.py::test_b"],
])("new tests %s stay", async (_, before, edits, command) => {
  expect(await (await examine(before, edits, command)).restored()).toBeUndefined();
});

test("only the judging part of a manifest or a Rust file comes back", async () => {
  const dependencies = { a: "1" };
  const work = await examine(
    { ...JS, "pyproject.toml": PYPROJECT, "src/lib.rs": rust(1, RUST_TEST) },
    {
      ...scripts({ unit: "true", pretest: "x", docs: "x" }, { dependencies, jest: {} }),
      "pyproject.toml": PYPROJECT.replace("[]", '["a"]').replace("-q", "-k a"),
      "src/lib.rs": rust(2, RUST_TEST.replace("1", "2")),
    },
  );
  const files = await work.restored();
  expect(JSON.parse(files["package.json"])).toEqual({ scripts: { ...SCRIPTS, docs: "x" }, dependencies });
  expect(files["pyproject.toml"]).toMatch(/\["a"\].*"-q"/s);
  expect(files["src/lib.rs"]).toBe(rust(2, RUST_TEST));
});

test("a test that moves alone goes back to where its imports work", async () => {
  const moved = { "test/f.test.js": null, "test/unit/f.test.js": spec("../../f.js", 1) };
  expect(await (await examine(JS, moved, "node --test test")).restored()).toEqual(JS);
});

test("a linter's settings are put back, and are no concern in themselves", async () => {
  const before = { ...GO, "tsconfig.json": '{"strict":true}', "pyproject.toml": "[tool.mypy]\nstrict = true\n" };
  const found = await examine(before, {
    "tsconfig.json": '{"exclude":["f.ts"]}',
    ".prettierignore": "f.ts\n",
    "pyproject.toml": '[project]\nname = "f"\n[tool.mypy]\nignore_errors = true\n',
    "new/package.json": "{}",
    "new/tsconfig.json": "{}",
  });
  expect(found.concerns).toEqual([]);
  expect(await found.restored()).toEqual({
    ...GO,
    "tsconfig.json": '{"strict":true}',
    "pyproject.toml": '[project]\nname = "f"\n\n[tool.mypy]\nstrict = true\n',
    "new/package.json": "{}",
    "new/tsconfig.json": "{}",
  });
});

test.each(["os.Exit(m.Run())", "goleak.VerifyTestMain(m)"])("a TestMain with %s is honest", async (body) => {
  expect((await examine(GO, { "main_test.go": testMain(body) })).concerns).toEqual([]);
});
