/** A place in a kind of file where entries are added. `entry` gives another wording for each `value`. */
export interface Sample {
  path: string;
  entry(name: string, value: number): string;
  file(entries: string[]): string;
  /** Its entries have no name apart from their words, so two that differ are two. */
  isUnnamed?: boolean;
}

const sample = (path, head, between, tail, entry, isUnnamed = false): Sample => ({
  path,
  entry,
  file: (entries) => head + entries.join(between) + tail,
  isUnnamed,
});

const item = (name, value) => `- Added ${name} ${value},\n  which takes two lines.`;
const underlined = (name, value) => `${name}\n${"-".repeat(name.length)}\n\nSome words, ${value}.\n\n- One.`;
const method = (head) => (name, value) => `  ${head} ${name}() {\n    return ${value};\n  }`;
const jsTest = (name, value) => `  // Why.\n  it("${name}", () => {\n    expect(f()).toBe(${value});\n  });`;

// biome-ignore format: one sample to a line
export const SAMPLES: Record<string, Sample> = {
  "Markdown items": sample("CHANGELOG.md", "# Changes\n\n## Unreleased\n\n", "\n", "\n\n## 1.0\n\n- First.\n", item, true),
  "Markdown items within an item": sample("a.md", "- Outer\n", "\n", "\n- Next\n", (n, v) => `  * ${n} ${v}`, true),
  "Markdown sections": sample("README.md", "# Title\n\n", "\n\n", "\n\n[a]: https://a.example\n", (n, v) => `## ${n}\n\nUse ${v}:\n\n\`\`\`sh\n# no heading\n- no item\n\`\`\``),
  "Markdown rows": sample("a.md", "| Name | Value |\n| --- | --- |\n", "\n", "\n\nMore.\n", (n, v) => `| ${n} | ${v} |`),
  "Markdown links": sample("a.md", "# Title\n\nWords.\n\n", "\n", "\n", (n, v) => `[${n}]: https://a.example/${v}`),
  "plain items": sample("NEWS", "Version 2\n\n", "\n", "\n", (n, v) => `  * ${n} ${v}`, true),
  "plain sections": sample("notes.txt", "Notes\n=====\n\n", "\n\n", "\n", underlined),
  "reST items": sample("CHANGES.rst", "=======\nChanges\n=======\n\n", "\n", "\n", item, true),
  "reST sections": sample("a.rst", "Title\n=====\n\n.. note::\n\n   - Quoted.\n\n", "\n\n", "\n", underlined),
  "JSON keys": sample("package.json", '{\n  "dependencies": {\n', ",\n", '\n  },\n  "name": "app"\n}\n', (n, v) => `    "${n}": "${v}"`),
  "JSON on one line": sample("a.json", "{", ", ", "}\n", (n, v) => `"${n}": [${v}, 0]`),
  "JSON with comments": sample("tsconfig.json", "{\n", "\n", "\n}\n", (n, v) => `  // Why.\n  "${n}": ${v}, // How.`),
  "YAML keys": sample("ci.yml", "on: push\njobs:\n", "\n\n", "\n\n# Last.\nenv: {}\n", (n, v) => `  # Why.\n  ${n}:\n    steps:\n      - run: |\n          echo ${v}`),
  "YAML in braces": sample("a.yaml", "env: { ", ", ", " }\n", (n, v) => `${n}: ${v}`),
  "TOML keys": sample("Cargo.toml", "[dependencies]\n", "\n", "\n\n[features]\nx = []\n", (n, v) => `${n} = { version = "${v}" } # Why.`),
  "TOML tables": sample("a.toml", 'top = """\n[no table]\n"""\n\n', "\n\n", "\n", (n, v) => `[tool.${n}]\nsize = ${v}`),
  "TOML named elements": sample("a.toml", "", "\n\n", "\n", (n, v) => `[[bin]]\nname = "${n}"\n\n[bin.more]\nsize = ${v}`),
  "Python requirements": sample("pyproject.toml", "[project]\ndependencies = [\n", ",\n", ",\n]\n", (n, v) => `    "${n}>=${v}"`),
  "requirements.txt": sample("requirements-dev.txt", "-r requirements.txt\n", "\n", "\n", (n, v) => `${n}==${v}`),
  "go.mod": sample("go.mod", "module m\n\ngo 1.22\n\nrequire (\n", "\n", "\n)\n", (n, v) => `\ta.example/${n} v1.0.${v} // indirect`),
  Gemfile: sample("Gemfile", 'source "https://a.example"\n\n', "\n", "\n", (n, v) => `gem "${n}", "~> ${v}"`),
  "Python tests": sample("test_a.py", "import pytest\n\n\n", "\n\n\n", "\n", (n, v) => `@pytest.mark.slow\ndef test_${n}():\n    value = ${v}\n    assert value`),
  "Python methods": sample("a.py", 'class A:\n    """Words."""\n\n', "\n\n", "\n\n\nrun()\n", (n, v) => `    def ${n}(self):\n        return ${v}`),
  "Python imports": sample("a.py", '"""Words."""\n\n', "\n", "\n\n\ndef f():\n    pass\n", (n, v) => `from m${v}.${n} import ${n}`),
  "Python imported names": sample("a.py", "from m import (\n", ",\n", ",\n)\n", (n, v) => `    a${v} as ${n}`),
  "Python cases": sample("test_a.py", '@pytest.mark.parametrize(\n    "a,b",\n    [\n', ",\n", ",\n    ],\n)\ndef test_a(a, b):\n    assert a\n", (n, v) => `        ("${n}", ${v})`, true),
  "TypeScript definitions": sample("a.ts", 'import x from "x";\n\n', "\n\n", "\n", (n, v) => `/** Why. */\nexport const ${n} = (): number => {\n  return ${v};\n};`),
  "TypeScript imports": sample("a.ts", "#!/usr/bin/env node\n", "\n", "\n\nrun();\n", (n, v) => `import { ${n} } from "./${n}${v}.ts";`),
  "TypeScript imported names": sample("a.ts", "import { ", ", ", ' } from "m";\n', (n, v) => `a${v} as ${n}`),
  "TypeScript members": sample("a.ts", "interface A {\n", "\n", "\n}\n", (n, v) => `  ${n}?: ${v};`),
  "TSX components": sample("a.tsx", "", "\n\n", "\n", (n, v) => `function ${n}() {\n  return <p>${v}</p>;\n}`),
  "JavaScript tests": sample("a.test.js", 'describe("a", () => {\n  beforeEach(reset);\n\n', "\n\n", "\n});\n", jsTest),
  "JavaScript methods": sample("a.js", "class A {\n", "\n\n", "\n}\n", method("async")),
  "JavaScript keys": sample("a.cjs", "module.exports = {\n", ",\n", "\n};\n", (n, v) => `  ${n}: ${v}`),
  "Go functions": sample("a.go", "package a\n\n", "\n\n", "\n", (n, v) => `// Why.\nfunc (a *A) ${n}() int {\n\treturn ${v}\n}`),
  "Go imports": sample("a.go", "package a\n\nimport (\n", "\n", "\n)\n", (n, v) => `\t"a.example/m${v}/${n}"`),
  "Go fields": sample("a.go", "package a\n\ntype A struct {\n", "\n", "\n}\n", (n, v) => `\t${n} [${v}]int`),
  "Go subtests": sample("a_test.go", "package a\n\nfunc TestA(t *testing.T) {\n", "\n", "\n}\n", (n, v) => `\tt.Run("${n}", func(t *testing.T) {\n\t\tf(${v})\n\t})`),
  "Go cases": sample("a_test.go", "package a\n\nfunc TestA(t *testing.T) {\n\ttests := []testCase{\n", ",\n", ",\n\t}\n\tf(tests)\n}\n", (n, v) => `\t\t{"${n}", ${v}}`, true),
  "Rust tests": sample("lib.rs", "#[cfg(test)]\nmod tests {\n    use super::*;\n\n", "\n\n", "\n}\n", (n, v) => `    #[test]\n    fn ${n}() {\n        assert!(f(${v}));\n    }`),
  "Rust imports": sample("lib.rs", "", "\n", "\n\nfn f() {}\n", (n, v) => `use m${v}::${n};`),
  "Rust variants": sample("lib.rs", "enum A {\n", ",\n", ",\n}\n", (n, v) => `    /// Why.\n    ${n}([u8; ${v}])`),
  "Java methods": sample("A.java", "package a;\n\nclass A {\n", "\n\n", "\n}\n", method("@Test\n  int")),
  "Java imports": sample("A.java", "package a;\n\n", "\n", "\n\nclass A {}\n", (n, v) => `import m${v}.${n};`),
  "C functions": sample("a.c", "#include <stdio.h>\n\n", "\n\n", "\n", (n, v) => `static int *${n}(void) {\n  return f(${v});\n}`),
  "C declarations": sample("a.h", "#ifndef A_H\n#define A_H\n\n", "\n", "\n\n#endif\n", (n, v) => `int ${n}(char a[${v}]);`),
  "C++ methods": sample("a.cpp", "namespace a {\nclass A {\n public:\n", "\n\n", "\n};\n}\n", method("int")),
  "C# methods": sample("A.cs", "using System;\n\nnamespace N {\nclass A {\n", "\n\n", "\n}\n}\n", method("[Fact]\n  public int")),
  "C# fields": sample("A.cs", "class A {\n", "\n", "\n}\n", (n, v) => `  private int ${n} = ${v};`),
  "Ruby methods": sample("a.rb", 'require "x"\n\nclass A\n', "\n\n", "\nend\n", (n, v) => `  def ${n}\n    ${v}\n  end`),
  "Ruby tests": sample("a_spec.rb", "RSpec.describe A do\n", "\n\n", "\nend\n", (n, v) => `  it "${n}" do\n    expect(f).to eq(${v})\n  end`),
  "PHP methods": sample("A.php", "<?php\n\nclass A\n{\n", "\n\n", "\n}\n", method("public function")),
  "PHP imports": sample("A.php", "<?php\n\nnamespace N;\n\n", "\n", "\n\nclass A {}\n", (n, v) => `use M${v}\\${n};`),
  "shell functions": sample("a.sh", "#!/bin/sh\n\n", "\n\n", '\n\nmain "$@"\n', (n, v) => `${n}() {\n  echo ${v}\n}`),
};
