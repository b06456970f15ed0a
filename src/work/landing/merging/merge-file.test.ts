import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SAMPLES } from "../../../../test/support/entry-samples.ts";
import { formatOf } from "./formats/readers.ts";
import { mergeFile } from "./merge-file.ts";

async function merge(path, base, ours, theirs) {
  const files = {
    base: base === undefined ? base : Buffer.from(base),
    ours: Buffer.from(ours),
    theirs: Buffer.from(theirs),
  };
  return (await mergeFile(formatOf(path).read, files))?.toString();
}

const names = fc
  .uniqueArray(fc.stringMatching(/^[a-z]{4}$/), { minLength: 9, maxLength: 9 })
  .map((all) => all.map((name) => `q${name}`));
/** Few places, so that the sides often meet at one. */
const places = fc.array(fc.nat(3), { minLength: 1, maxLength: 3 });
const SAVES = [
  (text) => text,
  (text) => text.replaceAll("\n", "\r\n"),
  (text) => `\uFEFF${text}`,
  (text) => text.trimEnd(),
];
const saves = fc.constantFrom(...SAVES);

function withAdded(base, added, at) {
  return [...base, undefined].flatMap((name, index) =>
    [...added.filter((_, each) => at[each] === index), name ?? []].flat(),
  );
}

describe.each(Object.entries(SAMPLES))("%s", (_, { path, entry, file, isUnnamed }) => {
  const text = (list, values = {}) => file(list.map((name) => entry(name, values[name] ?? 1)));

  test("independent additions are each there once, whole and in their own order, and nothing else changes", async () => {
    await fc.assert(
      fc.asyncProperty(names, places, places, saves, async (all, here, there, save) => {
        const base = all.slice(0, 3);
        const [ours, theirs] = [withAdded(base, all.slice(3, 6), here), withAdded(base, all.slice(6), there)];
        const merged = await merge(path, save(text(base)), save(text(ours)), save(text(theirs)));
        expect(merged).toBeDefined();
        const order = [...new Set([...ours, ...theirs])].sort((a, b) => merged.indexOf(a) - merged.indexOf(b));
        expect(merged).toBe(save(text(order)));
        for (const side of [ours, theirs]) expect(order.filter((name) => side.includes(name))).toEqual(side);
      }),
      { numRuns: 16 },
    );
  });

  test("two changes to one thing are declined", async () => {
    await fc.assert(
      fc.asyncProperty(names, fc.nat(2), places, places, async (all, which, [here], [there]) => {
        const [base, name, fresh] = [all.slice(0, 3), all[which], all[3]];
        const changed = text(base, { [name]: 2 });
        expect(await merge(path, text(base), changed, text(base, { [name]: 3 }))).toBeUndefined();
        expect(await merge(path, text(base), changed, text(base.filter((each) => each !== name)))).toBeUndefined();
        if (isUnnamed) return;
        const [ours, theirs] = [withAdded(base, [fresh], [here]), withAdded(base, [fresh], [there])];
        expect(await merge(path, text(base), text(ours, { [fresh]: 2 }), text(theirs, { [fresh]: 3 }))).toBeUndefined();
      }),
      { numRuns: 6 },
    );
  });
});

// biome-ignore format: one version to a line
test.each([
  ["a subsection that both add becomes one", "a.md",
    "## Next\n\n## 1.0\n",
    "## Next\n\n### Fixed\n\n- A.\n\n## 1.0\n",
    "## Next\n\n### Fixed\n\n- B.\n\n## 1.0\n",
    "## Next\n\n### Fixed\n\n- A.\n- B.\n\n## 1.0\n"],
  ["an item stays under its own heading", "a.md",
    "## Next\n\n- A.\n",
    "## Next\n\n- A.\n\n### Removed\n\n- B.\n",
    "## Next\n\n- A.\n- C.\n",
    "## Next\n\n- A.\n- C.\n\n### Removed\n\n- B.\n"],
  ["the newest release comes first", "a.md",
    "## 1.8.0\n\n- A.\n",
    "## 1.9.0\n\n- B.\n\n## 1.8.0\n\n- A.\n",
    "## 1.10.0\n\n- C.\n\n## 1.8.0\n\n- A.\n",
    "## 1.10.0\n\n- C.\n\n## 1.9.0\n\n- B.\n\n## 1.8.0\n\n- A.\n"],
  ["an item that both have moved is there once", "a.md",
    "## Next\n\n- A.\n",
    "## Next\n\n### Fixed\n\n- A.\n- B.\n",
    "## Next\n\n### Added\n\n- C.\n\n### Fixed\n\n- A.\n",
    "## Next\n\n### Added\n\n- C.\n\n### Fixed\n\n- A.\n- B.\n"],
  ["neighbouring boxes are both ticked", "a.md",
    "- [ ] A\n- [ ] B\n", "- [x] A\n- [ ] B\n", "- [ ] A\n- [x] B\n", "- [x] A\n- [x] B\n"],
  ["the first dependencies share one object, in order", "package.json",
    '{\n  "name": "a"\n}\n',
    '{\n  "name": "a",\n  "dependencies": {\n    "right": "1"\n  }\n}\n',
    '{\n  "name": "a",\n  "dependencies": {\n    "left": "1"\n  }\n}\n',
    '{\n  "name": "a",\n  "dependencies": {\n    "left": "1",\n    "right": "1"\n  }\n}\n'],
  ["an empty array takes both requirements", "pyproject.toml",
    "dependencies = []\n",
    'dependencies = [\n    "b>=1",\n]\n',
    'dependencies = [\n    "a>=1",\n]\n',
    'dependencies = [\n    "a>=1",\n    "b>=1",\n]\n'],
  ["a key stays out of a new table", "a.toml",
    "[a]\nx = 1\n", "[a]\nx = 1\n\n[b]\ny = 1\n", "[a]\nx = 1\nz = 1\n", "[a]\nx = 1\nz = 1\n\n[b]\ny = 1\n"],
  ["an import goes before new code, and one that both add is there once", "a.py",
    "import os\n",
    "import os\nimport re\n\n\ndef a():\n    pass\n",
    "import os\nimport re\nimport sys\n\n\ndef b():\n    pass\n",
    "import os\nimport re\nimport sys\n\n\ndef a():\n    pass\n\n\ndef b():\n    pass\n"],
  ["two new imports of one module become one", "a.ts",
    "run();\n", 'import { b } from "m";\nrun();\n', 'import { a } from "m";\nrun();\n', 'import { a, b } from "m";\nrun();\n'],
  ["a list that one side has spread over lines stays so", "a.ts",
    'import { a } from "m";\n',
    'import {\n  a,\n  b,\n} from "m";\n',
    'import { a, c } from "m";\n',
    'import {\n  a,\n  b,\n  c,\n} from "m";\n'],
  ["what git merges within a function is kept", "a.py",
    "def f():\n    a = 1\n    b = 1\n    c = 1\n",
    "def f():\n    a = 2\n    b = 1\n    c = 1\n\n\ndef g():\n    pass\n",
    "def f():\n    a = 1\n    b = 1\n    c = 2\n\n\ndef h():\n    pass\n",
    "def f():\n    a = 2\n    b = 1\n    c = 2\n\n\ndef g():\n    pass\n\n\ndef h():\n    pass\n"],
  ["a test's new line stays in that test", "test_a.py",
    "def test_a():\n    assert a\n",
    "def test_a():\n    assert a\n\n\ndef test_b():\n    assert b\n",
    "def test_a():\n    assert a\n    assert c\n",
    "def test_a():\n    assert a\n    assert c\n\n\ndef test_b():\n    assert b\n"],
  ["a changelog that both begin", "CHANGELOG.md",
    undefined, "# Changes\n\n- A.\n", "# Changes\n\n- B.\n", "# Changes\n\n- A.\n- B.\n"],
  ["an item follows its section to a new heading", "a.md",
    "## Next\n- A.\n", "## 1.0\n- A.\n- B.\n", "## Next\n- A.\n- C.\n", "## 1.0\n- A.\n- B.\n- C.\n"],
  ["an import that must come first does", "a.py",
    "import re\n", "import os\nimport re\n", "from __future__ import annotations\nimport re\n",
    "from __future__ import annotations\nimport os\nimport re\n"],
  ["exported names", "a.js", "export { a };\n", "export { a, c };\n", "export { a, b };\n", "export { a, b, c };\n"],
  ["mixed line endings stay mixed", "a.md",
    "- A\r\n", "- A\r\n- B\n", "- A\r\n- C\r\n", "- A\r\n- B\n- C\r\n"],
  ["a statement that is replaced a blank line from a removal", "a.py",
    "import a\n\nif a:\n    A = 1\n\nB = 2\n", "import a\nimport b\n\nA = 1\n\nB = 2\n",
    "import a\n\nif a:\n    A = 1\n", "import a\nimport b\n\nA = 1\n"],
  ["ignored patterns", ".gitignore", "dist\n", "dist\n*.log\n", "dist\n.env\n", "dist\n*.log\n.env\n"],
])("merges: %s", async (_, path, base, ours, theirs, merged) => {
  expect(await merge(path, base, ours, theirs)).toBe(merged);
});

// biome-ignore format: one case to a line
test.each([
  ["statements in one function", "a.py", "def f():\n    a()\n", "def f():\n    a()\n    b()\n", "def f():\n    a()\n    c()\n"],
  ["assertions in one test", "a.test.js", 'it("a", () => {\n  a();\n});\n', 'it("a", () => {\n  a();\n  b();\n});\n', 'it("a", () => {\n  a();\n  c();\n});\n'],
  ["statements at the top", "a.js", "a();\n", "a();\nb();\n", "a();\nc();\n"],
  ["an array whose order may matter", "a.json", '{"args": ["-a"]}', '{"args": ["-a", "-b"]}', '{"args": ["-a", "-c"]}'],
  ["a job's steps", "a.yml", "steps:\n  - run: a\n", "steps:\n  - run: a\n  - run: b\n", "steps:\n  - run: a\n  - run: c\n"],
  ["two new objects of one name", "a.json", "{}", '{"a": {"b": 1}}', '{"a": {"c": 1}}'],
  ["a key and a table of one name", "a.toml", "x = 1\n", "x = 1\na = 1\n", "x = 1\n\n[a]\nb = 1\n"],
  ["one package spelt two ways", "requirements.txt", "a\n", "a\nFoo_bar==1\n", "a\nfoo-bar==2\n"],
  ["an import and a definition of one name", "a.py", "import os\n", "import os\nfrom m import f\n", "import os\n\n\ndef f():\n    pass\n"],
  ["two new headings for one section", "a.md", "## A\n- X.\n", "## B\n- X.\n", "## C\n- X.\n"],
  ["a key for a table that has been renamed", "a.toml", "[a]\nx = 1\n", "[b]\nx = 1\ny = 1\n", "[a]\nx = 1\nz = 1\n"],
  ["two members with one number", "a.ts", "enum A {\n  X = 1,\n}\n", "enum A {\n  X = 1,\n  Y = 2,\n}\n", "enum A {\n  X = 1,\n  Z = 2,\n}\n"],
  ["two new names for one function", "a.py", "def f():\n    pass\n", "def g():\n    pass\n", "def h():\n    pass\n"],
  ["a method beside a new `private`", "a.rb", "class A\n  def a; end\nend\n", "class A\n  def a; end\n  private\n  def b; end\nend\n", "class A\n  def a; end\n  def c; end\nend\n"],
  ["a method in a class that was indented anew", "a.py", "class A:\n  def a(s):\n    pass\n", "class A:\n    def a(s):\n        pass\n    def b(s):\n        pass\n", "class A:\n  def a(s):\n    pass\n  def c(s):\n    pass\n"],
  ["code that does not parse", "a.ts", "const a = 1;\n", "const a = 1;\nfunction b() {\n", "const a = 1;\nconst c = 1;\n"],
  ["JSON that does not parse", "a.json", '{"a": 1}', '{"a": 1, "b": }', '{"a": 1, "c": 1}'],
  ["lines of plain text", "a.txt", "a\n", "a\nb\n", "a\nc\n"],
  ["paragraphs", "a.md", "A.\n", "A.\n\nB.\n", "A.\n\nC.\n"],
  ["numbered steps", "a.md", "1. A\n", "1. A\n2. B\n", "1. A\n2. C\n"],
  ["lines of quoted code", "a.md", "```\n- a\n```\n", "```\n- a\n- b\n```\n", "```\n- a\n- c\n```\n"],
  ["one item moved to two places", "a.md", "# A\n- X.\n# B\n- Y.\n# C\n- Z.\n", "# A\n# B\n- Y.\n- X.\n# C\n- Z.\n", "# A\n# B\n- Y.\n# C\n- Z.\n- X.\n"],
  ["a paragraph that is removed, and put under a new heading", "a.md", "# A\n\nP.\n\nQ.\n", "# A\n\nP.\n\n# B\n\nQ.\n", "# A\n\nP.\n"],
  ["two neighbouring statements", "a.js", "a();\nb();\n", "c();\nb();\n", "a();\nd();\n"],
  ["a pattern beside an exception", ".gitignore", "a\n", "a\n*.log\n", "a\n!keep.log\n"],
  ["two different new files", "a.md", undefined, "# A\n", "# B\n"],
  ["binary files", "a.md", "- A\0\n", "- A\0\n- B\n", "- A\0\n- C\n"],
])("declines: %s", async (_, path, base, ours, theirs) => {
  expect(await merge(path, base, ours, theirs)).toBeUndefined();
  expect(await merge(path, base, theirs, ours)).toBeUndefined();
});

test("text in another encoding keeps its bytes", async () => {
  const [base, ours, theirs] = ["", "- Zoë\n", "- Noël\n"].map((added) => Buffer.from(`- Renée\n${added}`, "latin1"));
  const merged = await mergeFile(formatOf("AUTHORS").read, { base, ours, theirs });
  expect(merged?.toString("latin1")).toBe("- Renée\n- Zoë\n- Noël\n");
});

test.each(["A.kt", "a.swift", "a.scala", "a.ex", "a.dart", "a.lua", "a.tf", "a.css", "a.vue", "a.svelte"])(
  "%s is not merged by entries, though anchors can read it",
  (path) => expect(formatOf(path)).toBeUndefined(),
);
