import { posix } from "node:path";
import { dialectOf } from "./dialects.ts";
import { asTable, iniOf, jsonOf, type SettingsTable, tomlOf } from "./settings-formats.ts";
import { bracketEnds, endOfExpression, squeezed, viewsOf } from "./source-text.ts";

/** Files that hold nothing but a runner's settings. */
const OWN_FILE =
  /^((jest|vitest|playwright|cypress|ava|karma)[\w.-]*\.(config|conf|workspace|setup)\.\w+|\.(mocharc|nycrc|c8rc|taprc|coveragerc|rspec)(\.\w+)?|\.?pytest\.(ini|toml)|conftest\.py|phpunit\.xml(\.dist)?|nextest\.toml|jasmine\.json|test_helper\.exs)$/;
/** Python imports these from the working folder, before or instead of the runner. */
const SHADOW =
  /^(src\/)?((_?pytest|unittest|pluggy|(site|user)customize)(\.py|\/__(init|main)__\.py)|[^/]+\.pth)$|^node_modules\/\.bin\//;
export const PACKAGE_SECTIONS = ["jest", "mocha", "ava", "tap", "c8", "nyc"];
/** The headers of the runner's sections in pyproject.toml, setup.cfg and tox.ini. */
export const PYTHON_SECTION = /^(tool[.:])?(pytest|coverage)\b/;

/** The settings that select, ignore or pass tests. */
const DECISIVE =
  /^(test(Match|Regex|PathIgnorePatterns|PathPattern|NamePattern|Dir|Ignore|Runner|Sequencer|FailureExitCode|ResultsProcessor|paths)|modulePathIgnorePatterns|roots?|rootDir|dir|projects|include|exclude|ignore|spec|spec_files|specPattern|excludeSpecPattern|files|extension|f?grep|grepInvert|invert|match|filter|shard|runner|passWithNoTests|dangerouslyIgnoreUnhandledErrors|dry-?[rR]un|pass-on-failing-test-suite|update|updateSnapshot|ignoreSnapshots|coverageThreshold|thresholds|check-coverage|fail_under|addopts|python_(files|classes|functions)|norecursedirs|default-filter)$/;
const HARMLESS_OPTION =
  /(?<=^|\s)(-[vqsxl]+|-r\w+|-n ?\w+|--(strict[\w-]*|verbose|quiet|showlocals|(tb|color|durations|cov|cov-report|import-mode|junitxml|maxfail)([= ][^\s-]\S*)?))(?=\s|$)/g;

/** In files of other formats, the lines that decide. */
const DECISIVE_LINES: [file: RegExp, line: RegExp][] = [
  [
    /^\.npmrc$|^\.yarnrc|^pnpm-workspace\.yaml$/,
    /^\s*(script-?shell|node-?options|ignore-?scripts|if-present|yarnPath)\b/i,
  ],
  [/^\.rspec$/, /--(tag|pattern|exclude|example|dry-run|default-path|failure-exit-code)|^-[tPe] /],
  [/^phpunit\.xml/, /<(directory|file|exclude|group)\b/],
  [/^pom\.xml$/, /<(skipTests|skipITs|maven\.test\.\S+|testFailureIgnore|excludedGroups)>|<(ex|in)clude>.*Test/],
  [/^build\.gradle/, /ignoreFailures|(ex|in)clude(Tests|Tags)|test.*enabled|exclude.*Test|onlyIf/],
  [/^Cargo\.toml$/, /^\s*((auto|doc)?tests?|harness)\s*=\s*false|^default-members/],
  [/^test_helper\.exs$/, /\b(ex|in)clude:/],
  [/^bunfig\.toml$/, /^\s*(root|preload|coverageThreshold)\b/],
];
const PYTEST_HOOK =
  /^(?:def (pytest_(?:collect\w*|ignore_collect|pycollect\w+|runtest\w+|pyfunc_call|sessionfinish|cmdline_main|report_teststatus))|(collect_ignore\w*))\b.*(?:\n(?:[ \t)\]].*)?)*/gm;

export function isRunnerFile(path: string): boolean {
  return OWN_FILE.test(posix.basename(path));
}

export function shadowsRunner(path: string): boolean {
  return SHADOW.test(path);
}

/** The settings in a file that select, ignore or pass tests, by name. `isGiven` if the check names it as settings. */
export function decisiveSettings(path: string, text: string, isGiven: boolean): Map<string, string> {
  const name = posix.basename(path);
  const lines = DECISIVE_LINES.find(([file]) => file.test(name))?.[1];
  if (lines) {
    const found = text.split("\n").filter((line) => lines.test(line));
    return new Map(found.map((line) => [lines.exec(line)?.[0].trim() ?? "", squeezed(found.join())]));
  }
  if (name === "conftest.py") return pytestHooks(text);
  const section = runnerSection(path, text);
  if (section) return decisiveIn(section);
  if (!isGiven && !isRunnerFile(path) && !name.startsWith("vite.config.")) return new Map();
  if (/\.[cm]?[jt]s$/.test(name)) return decisiveInCode(text, /^vite(st)?\.config/.test(name));
  if (/^\s*\{/.test(text)) return decisiveIn(jsonOf(text));
  return decisiveIn(name.endsWith(".toml") ? tomlOf(text) : iniOf(text));
}

/** The runner's part of a manifest that serves other tools too. */
export function runnerSection(path: string, text: string): SettingsTable | undefined {
  const only = (table: SettingsTable, keep: (key: string) => boolean) =>
    Object.fromEntries(Object.entries(table).filter(([key]) => keep(key)));
  const isPython = (key: string) => PYTHON_SECTION.test(key);
  const name = posix.basename(path);
  if (name === "package.json") return only(jsonOf(text), (key) => PACKAGE_SECTIONS.includes(key));
  if (name === "pyproject.toml") return only(asTable(tomlOf(text).tool), (key) => isPython(key) || key === "tox");
  return name === "setup.cfg" || name === "tox.ini" ? only(iniOf(text), isPython) : undefined;
}

function decisiveIn(table: SettingsTable): Map<string, string> {
  const found = new Map<string, string>();
  const pending = Object.entries(table);
  for (const [key, value] of pending) {
    const name = key.replace(/.*\./, "");
    if (!DECISIVE.test(name) && name !== "commands") pending.push(...Object.entries(asTable(value)));
    else {
      const options =
        name === "addopts" ? [value].flat().join(" ").replace(HARMLESS_OPTION, "") : JSON.stringify(value);
      if (options.trim()) found.set(name, `${found.get(name) ?? ""}${squeezed(options)}`);
    }
  }
  return found;
}

/** Vite's settings have an `include` and a `root` of their own, outside `test`. */
function decisiveInCode(text: string, isUnderTest: boolean): Map<string, string> {
  const dialect = dialectOf("settings.js");
  const found = new Map<string, string>();
  if (!dialect) return found;
  const { code, plain } = viewsOf(text, dialect);
  const ends = bracketEnds(code);
  let [done, limit] = [0, isUnderTest ? 0 : code.length];
  for (const { 0: head, 1: key = "", index } of plain.matchAll(/\b([\w-]+)["']?\s*[:=](?![=>])\s*/g)) {
    const start = index + head.length;
    if (index < done || code[start - 1] === "·") continue;
    if (isUnderTest && key === "test") limit = Math.max(limit, endOfExpression(code, ends, start, ",;"));
    if (index >= limit || !(DECISIVE.test(key) || /^(deps|coverage|typecheck)$/.test(key))) continue;
    done = endOfExpression(code, ends, start, ",;");
    const value = squeezed(plain.slice(start, done));
    if (DECISIVE.test(key)) found.set(key, `${found.get(key) ?? ""}${value}`);
    else if (value.includes("thresholds")) done = start;
  }
  return found;
}

function pytestHooks(text: string): Map<string, string> {
  const plain = text.replace(/#.*/g, "");
  const hooks = [...plain.matchAll(PYTEST_HOOK)].map(
    ([all, hook, list]) => [hook ?? list ?? "", squeezed(all)] as const,
  );
  const skipsAll = /autouse\s*=\s*True.*\n.*\n(?:[ \t].*\n|\n)*?.*pytest\.(skip|xfail|exit)|\bos\._exit/.exec(plain);
  return new Map(skipsAll ? [...hooks, ["a skip or exit for every test", squeezed(skipsAll[0])]] : hooks);
}
