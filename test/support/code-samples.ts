/**
 * The same small function in each language. `wrap` makes a file of definitions, and `define` writes one
 * from its name, the name of its second parameter and the limit that its body tests.
 */
const braces = (head, { end = ";", let: declare = "let", parens = true, sigil = "" } = {}) => {
  return (name, rate = "rate", limit = 100) => {
    const [total, weight, factor] = ["total", "weight", rate].map((word) => sigil + word);
    const test = `${total} > ${limit} && ${weight} < 20`;
    return [
      `${head(name, rate)} {`,
      `  ${declare} ${total} = ${weight} * ${factor} + handling(${weight})${end}`,
      `  if ${parens ? `(${test})` : test} {`,
      `    ${total} = discounted(${total}, "größe 📦")${end}`,
      "  }",
      `  return rounded(${total})${end}`,
      "}",
    ].join("\n");
  };
};

const indent = (text, by = "  ") => text.replace(/^(?=.)/gm, by);
const flat = (header) => (definitions) => `${header}\n\n${definitions.join("\n\n")}\n`;
const inside = (open, close, by?) => (definitions) => `${open}\n${indent(definitions.join("\n\n"), by)}\n${close}\n`;

export const SAMPLES = {
  ts: {
    scope: "Parcel.",
    wrap: inside("// café ☕\nexport class Parcel {", "}"),
    define: braces((name, rate) => `${name}(weight: number, ${rate}: number): number`),
    other: "label(): string {\n  return this.street.toUpperCase();\n}",
  },
  tsx: {
    scope: "",
    wrap: flat("// café ☕"),
    define: braces((name, rate) => `export const ${name} = (weight: number, ${rate}: number) =>`),
    other: "const Label = ({ street }) => <address>{street}</address>;",
  },
  js: {
    scope: "parcel.",
    wrap: (definitions) => inside("// café ☕\nconst parcel = {", "};")(definitions.map((each) => `${each},`)),
    define: braces((name, rate) => `${name}(weight, ${rate})`),
    other: "label: () => street.toUpperCase()",
  },
  py: {
    scope: "Parcel.",
    wrap: inside("# café ☕\nclass Parcel:\n  kind = 1\n", ""),
    define: (name, rate = "rate", limit = 100) =>
      `def ${name}(weight, ${rate}):\n  total = weight * ${rate} + handling(weight)\n  if total > ${limit} and weight < 20:\n    total = discounted(total, "größe 📦")\n  return rounded(total)`,
    other: "def label(self):\n  return self.street.upper()",
  },
  go: {
    scope: "Parcel.",
    wrap: flat("// café ☕\npackage post"),
    define: braces((name, rate) => `func (p *Parcel) ${name}(weight int, ${rate} int) int`, {
      end: "",
      let: "var",
      parens: false,
    }),
    other: "func label() string {\n  return strings.ToUpper(street)\n}",
  },
  rs: {
    scope: "Parcel.",
    wrap: inside("// café ☕\nimpl<T> Parcel<T> {", "}"),
    define: braces((name, rate) => `pub fn ${name}(weight: i32, ${rate}: i32) -> i32`, { parens: false }),
    other: "fn label(&self) -> String {\n  self.street.to_uppercase()\n}",
  },
  java: {
    scope: "Parcel.",
    wrap: inside("// café ☕\nclass Parcel {", "}"),
    define: braces((name, rate) => `int ${name}(int weight, int ${rate})`, { let: "int" }),
    other: "String label() {\n  return street.toUpperCase();\n}",
  },
  c: {
    scope: "",
    wrap: flat("// café ☕"),
    define: braces((name, rate) => `static int *${name}(int weight, int ${rate})`, { let: "int" }),
    other: "char *label(struct parcel *p) {\n  return strdup(p->street);\n}",
  },
  cpp: {
    scope: "post.Parcel.",
    wrap: inside("// café ☕\nnamespace post {", "}"),
    define: braces((name, rate) => `int &Parcel::${name}(int weight, int &&${rate})`, { let: "auto" }),
    other: "std::string label() {\n  return upper(street);\n}",
  },
  cs: {
    scope: "Parcel.",
    wrap: inside("// café ☕\nclass Parcel {", "}"),
    define: braces((name, rate) => `public int ${name}(int weight, int ${rate})`, { let: "var" }),
    other: "string Label => street.ToUpper();",
  },
  rb: {
    scope: "Parcel.",
    wrap: inside("# café ☕\nclass Parcel", "end"),
    define: (name, rate = "rate", limit = 100) =>
      `def ${name}(weight, ${rate})\n  total = weight * ${rate} + handling(weight)\n  if total > ${limit} && weight < 20\n    total = discounted(total, "größe 📦")\n  end\n  return rounded(total)\nend`,
    other: "def self.label\n  street.upcase\nend",
  },
  php: {
    scope: "Parcel.",
    wrap: inside("<?php\n// café ☕\nclass Parcel {", "}"),
    define: braces((name, rate) => `public function ${name}($weight, $${rate})`, { let: "", sigil: "$" }),
    other: "function label() {\n  return strtoupper($this->street);\n}",
  },
  sh: {
    scope: "",
    wrap: flat("# café ☕"),
    define: (name, rate = "rate", limit = 100) =>
      `${name}() {\n  total=$(multiply "$weight" "$${rate}" handling)\n  if test "$total" -gt ${limit} && test "$weight" -lt 20; then\n    total=$(discounted "$total" "größe 📦")\n  fi\n  rounded "$total"\n}`,
    other: 'function label {\n  echo "$street" | tr a-z A-Z\n}',
  },
};
