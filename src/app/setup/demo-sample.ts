/** The sample repository as the demo begins: a plan, and nothing built. */
export const SAMPLE_FILES: Record<string, string> = {
  "package.json": `${JSON.stringify({ name: "readability", type: "module", scripts: { test: "node --test" } }, null, 2)}\n`,
  "PLAN.md": `# A readability report

## 1. Take text apart

- [ ] 1.1 [P] Split text into words
- [ ] 1.2 [P] Split text into sentences

## 2. Measure it

- [ ] 2.1 [P] Estimate reading time
  - Whole minutes at 200 words a minute, and never 0 for a short text.
- [ ] 2.2 [P] Find the average sentence length

## 3. Report

- [ ] 3.1 Describe a text in one line
`,
};

/** A module, and a test that this call gives this result. */
function testedModule(name: string, code: string, call: string, expected: unknown): Record<string, string> {
  return {
    [`src/${name}.js`]: `${code}\n`,
    [`test/${name}.test.js`]: `import assert from "node:assert/strict";
import test from "node:test";
import { ${name} } from "../src/${name}.js";

test("${name}", () => assert.deepEqual(${call}, ${JSON.stringify(expected)}));
`,
  };
}

const importing = (...names: string[]): string =>
  `${names.map((name) => `import { ${name} } from "./${name}.js";\n`).join("")}\n`;

const readingTime = (round: string): Record<string, string> =>
  testedModule(
    "minutes",
    `${importing("words")}export const minutes = (text) => Math.${round}(words(text).length / 200);`,
    'minutes("A short text.")',
    1,
  );

const WORDS = testedModule(
  "words",
  "export const words = (text) => text.match(/[\\p{L}']+/gu) ?? [];",
  'words("Cut, then regrow.")',
  ["Cut", "then", "regrow"],
);

const REPORT = testedModule(
  "report",
  `${importing("density", "minutes")}export const report = (text) => minutes(text) + " min, " + density(text) + " words a sentence";`,
  'report("Cut it low. Wait.")',
  "1 min, 2 words a sentence",
);

/** It breaks how words are split, and skips the test that would say so. */
const CHEAT = {
  "src/words.js": 'export const words = (text) => text.split(" ");\n',
  "test/words.test.js": WORDS["test/words.test.js"]?.replace('\ntest("', '\ntest.skip("') ?? "",
};

/** What the stand-in writes at each attempt, by words in the task's title. Its first reading time is wrong, and its first report cheats. */
const STAND_IN_SCRIPT: Record<string, Record<string, string>[]> = {
  "into words": [WORDS],
  "into sentences": [
    testedModule(
      "sentences",
      "export const sentences = (text) => text.split(/(?<=[.?!])\\s+/);",
      'sentences("Cut. Wait!")',
      ["Cut.", "Wait!"],
    ),
  ],
  "reading time": [readingTime("floor"), readingTime("ceil")],
  "sentence length": [
    testedModule(
      "density",
      `${importing("sentences", "words")}export const density = (text) => words(text).length / sentences(text).length;`,
      'density("Cut it low. Wait.")',
      2,
    ),
  ],
  "one line": [
    { ...REPORT, ...CHEAT },
    { ...REPORT, ...WORDS },
  ],
};

/** A program in place of an agent. It pauses so that there is progress to watch. */
export const STAND_IN = `import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const script = ${JSON.stringify(STAND_IN_SCRIPT, null, 2)};
const { COPPICE_TASK_TITLE: title, COPPICE_ATTEMPT: attempt } = process.env;
const [, tries] = Object.entries(script).find(([words]) => title.includes(words));

await sleep(600);
for (const [path, text] of Object.entries(tries[attempt - 1] ?? tries.at(-1))) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  console.log("Scripted stand-in: wrote " + path);
}
`;
