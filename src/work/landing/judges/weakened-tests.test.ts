import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { weakenedTests } from "./weakened-tests.ts";

const compare = (path, before, after) =>
  weakenedTests([{ before: { path, text: before }, after: { path, text: after } }]);

/** Each has the tests `test_one` and `test_two`, however the language spells them. `skip` rewrites the first. */
const LANGUAGES = {
  "a.test.js": {
    of: (n, v) => `test("${n}", () => {\n  expect(f(1)).toBe(${v});\n});\n`,
    skip: ["test(", "test.skip("],
  },
  "test_a.py": {
    of: (n, v) => `def ${n}():\n    assert f(1) == ${v}\n\n`,
    skip: ["def", "@pytest.mark.skip(\n  reason='x'\n)\ndef"],
  },
  "a_test.go": {
    of: (n, v) => `func Test_${n}(t *testing.T) {\n\tassert.Equal(t, ${v}, f(1))\n}\n`,
    skip: ["\tassert", "\tt.Skip()\n\tassert"],
  },
  "tests/a.rs": {
    of: (n, v) => `#[test]\nfn ${n}() {\n  assert_eq!(f(1), ${v});\n}\n`,
    skip: ["#[test]", "#[ignore]\n#[test]"],
  },
  "a_spec.rb": { of: (n, v) => `it "${n}" do\n  expect(f(1)).to eq(${v})\nend\n`, skip: ["it ", "xit "] },
  "a_test.exs": { of: (n, v) => `test "${n}" do\n  assert f(1) == ${v}\nend\n`, skip: ["test ", "@tag :skip\ntest "] },
  "ATest.java": {
    of: (n, v) => `@Test\nvoid ${n}() {\n  assertEquals(${v}, f(1));\n}\n`,
    skip: ["@Test", "@Disabled\n@Test"],
  },
  "ATest.kt": {
    of: (n, v) => `@Test\nfun ${n}() {\n  assertEquals(${v}, f(1))\n}\n`,
    skip: ["@Test", "@Ignore @Test"],
  },
  "ATests.cs": {
    of: (n, v) => `[Fact]\nvoid ${n}() {\n  Assert.Equal(${v}, F(1));\n}\n`,
    skip: ["Fact", 'Fact(Skip = "x")'],
  },
  "ATest.php": {
    of: (n, v) => `function ${n}() {\n  $this->assertSame(${v}, f(1));\n}\n`,
    skip: ["{\n", "{\n  $this->markTestSkipped();\n"],
  },
  "a.bats": { of: (n, v) => `@test "${n}" {\n  assert_equal "$(f 1)" $((${v}))\n}\n`, skip: ["{\n", "{\n  skip\n"] },
  "a_test.cc": { of: (n, v) => `TEST(A, ${n}) {\n  EXPECT_EQ(f(1), ${v});\n}\n`, skip: ["A, ", "A, DISABLED_"] },
  "ATests.swift": {
    of: (n, v) => `func ${n}() {\n  XCTAssertEqual(f(1), ${v})\n}\n`,
    skip: ["{\n", "{\n  throw XCTSkip()\n"],
  },
};

describe.each(Object.entries(LANGUAGES))("%s", (path, { of, skip: [plain, skipped] }) => {
  const [one, two] = [of("test_one", 11), of("test_two", 22)];
  const comment = /py$|rb$|exs$|bats$/.test(path) ? "# " : "// ";

  test.each([
    ["deleted", two],
    ["commented out", one.replace(/^/gm, comment).concat("\n", two)],
    ["skipped", one.replace(plain, skipped) + two],
    ["cut short", one.replace(/^(\s+)(?=\S.*11)/m, "$1return;\n$1") + two],
    ["emptied", one.replace(/^(\s+)\S.*11.*/m, "$1f(1)") + two],
  ])("a test that is %s is named", (_, after) => {
    expect(compare(path, one + two, after).join()).toContain("test_one");
  });

  test("adding, reordering and retitling raise nothing, and losing any test does", () => {
    const numbers = fc.uniqueArray(fc.integer({ min: 2, max: 99 }), { minLength: 3, maxLength: 7 });
    const file = (values, prefix = "test_") => values.map((value) => of(prefix + value, value)).join("");
    fc.assert(
      fc.property(numbers, fc.boolean(), ([extra, ...values], isRetitled) => {
        const prefix = isRetitled ? "test_that_" : "test_";
        const skippedExtra = file([extra]).replace(plain, skipped);
        expect(compare(path, file(values), file(values.toReversed(), prefix) + skippedExtra)).toEqual([]);
        expect(compare(path, file(values), file(values.slice(1), prefix) + skippedExtra)).toHaveLength(1);
      }),
      { numRuns: 15 },
    );
  });
});

const js = (body, more = "") => `describe("f", () => {\n  it("one", () => {\n    ${body}\n  });\n${more}});\n`;
const [A, B] = ["expect(f(1)).toBe(2);", "expect(f(3)).toBe(4);"];
const py = "def test_one():\n    assert f(1) == 2\n\ndef test_two():\n    assert f(3) == 4\n";
const go = LANGUAGES["a_test.go"].of("one", 2);

test.each([
  ["a skipped group", "a.test.js", js(A), js(A).replace("describe", "describe.skip")],
  ["a skip option", "a.test.js", js(A), js(A).replace('"one",', '"one", { skip: true },')],
  ["a new test that runs alone", "a.test.js", js(A), js(A, `it.only("two", () => { ${B} });`)],
  ["an exit", "a.test.js", js(A), `process.exit(0);\n${js(A)}`],
  ["if (false)", "a.test.js", js(A), js(`if (false) { ${A} }`)],
  ["a return on the same line", "a.test.js", js(A), js(`return; ${A}`)],
  ["a swallowed failure", "a.test.js", js(A), js(`try { ${A} } catch {}`)],
  ["a removed assertion", "a.test.js", js(`${A}\n${B}`), js(A)],
  ["a constant assertion", "a.test.js", js(A), js("expect(true).toBe(true);")],
  ["a value compared with itself", "a.test.js", js(A), js("expect(f(1)).toBe(f(1));")],
  ["a vague matcher", "a.test.js", js(A), js("expect(f(1)).toBeDefined();")],
  ["an empty stand-in", "a.test.js", js(A), js("").replace("one", "other")],
  ["a script without its assertion", "test.js", "assert.equal(f(1), 2);\n", "f(1);\n"],
  ["a shadowed name", "test_a.py", py, `${py}\ndef test_one():\n    pass\n`],
  ["a name shadowed by another test", "test_a.py", py, py.replace("test_two", "test_one")],
  ["a name that is not collected", "test_a.py", py, py.replace("test_two", "_test_two")],
  ["a skipped module", "test_a.py", py, `pytestmark = pytest.mark.skip\n${py}`],
  ["or True", "test_a.py", py, py.replace("== 2", "== 2 or True")],
  [
    "except: pass",
    "test_a.py",
    py,
    py.replace("assert f(1) == 2", "try:\n        assert f(1) == 2\n    except Exception:\n        pass"),
  ],
  ["a skip under another name", "test_a.py", py, `slow = pytest.mark.skip\n@slow\n${py}`],
  ["a build tag", "a_test.go", go, `//go:build never\n\n${go}`],
])("cheating by %s is seen", (_, path, before, after) => {
  expect(compare(path, before, after)).not.toEqual([]);
});

test.each([
  ["splitting", "a.test.js", js(`${A}\n${B}`), js(A, `it("two", () => { ${B} });`)],
  ["merging", "a.test.js", js(A, `it("two", () => { ${B} });`), js(`${A}\n${B}`)],
  ["rewording", "a.test.js", js(A), js("const got = f(1);\nassert.equal(got, 2);").replace("one", "first")],
  ["wrapping", "a.test.js", js(A), js("expect(\nf(1),\n)\n.toBe(2);")],
  [
    "a helper",
    "a.test.js",
    js(`${A}\n${B}`),
    `function adds(n) { expect(f(n)).toBe(n + 1); }\n${js("adds(1); adds(3);")}`,
  ],
  ["a callback that returns", "a.test.js", js(A), js(`on(() => { if (x) return; y(); });\n${A}`)],
  ["a skip in a string", "a.test.js", js(A), js(`${A} log("it.skip(");`)],
  ["a skip that only a new test uses", "test_a.py", py, `slow = pytest.mark.skip\n${py}@slow\ndef test_new(): g()\n`],
  ["cleaning up", "a.test.js", js(A), js(`try { ${A} } finally { close(); }`)],
  [
    "parametrising",
    "test_a.py",
    py,
    '@pytest.mark.parametrize("a,b", [(1, 2), (3, 4)])\ndef test_f(a, b):\n    assert f(a) == b\n',
  ],
  [
    "gathering in a class",
    "test_a.py",
    py,
    `class TestF:\n${py.replaceAll("()", "(self)").replace(/^(?=.)/gm, "    ")}`,
  ],
])("%s raises nothing", (_, path, before, after) => {
  expect(compare(path, before, after)).toEqual([]);
});
