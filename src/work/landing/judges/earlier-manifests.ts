import { posix } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { LINTER_SECTION } from "./linter-settings.ts";
import { PACKAGE_SECTIONS, PYTHON_SECTION } from "./runner-settings.ts";
import { splitRustTests } from "./rust-modules.ts";
import { asTable, isPythonManifest, jsonOf, sectionTexts } from "./settings-formats.ts";

/**
 * For a file that is only partly a judge: its new text, with the earlier version of that part.
 * Nothing for a file that is a judge throughout.
 */
export function withEarlierPart(path: string, old: string, now: string, scripts: string[]): string | undefined {
  const name = posix.basename(path);
  if (name === "package.json" || name === "composer.json") {
    const keys = [...PACKAGE_SECTIONS.map((key) => [key]), ...scripts.map((script) => ["scripts", script])];
    return keys.reduce((text, key) => withJsonValue(text, key, valueAt(old, key)), now);
  }
  if (isPythonManifest(path)) {
    const isJudge = (section: string) =>
      PYTHON_SECTION.test(section.slice(1)) ||
      LINTER_SECTION.test(section) ||
      (scripts.length > 0 && /^\[(testenv|tox)/.test(section));
    const [had = [], has = []] = [old, now].map(sectionTexts);
    if (had.filter(isJudge).join("") === has.filter(isJudge).join("")) return now;
    return [...has.filter((section) => !isJudge(section)), "\n", ...had.filter(isJudge)].join("");
  }
  // These hold dependencies, and a change to their few deciding lines waits for a person anyway.
  if (/^(Cargo\.toml|pom\.xml|build\.gradle.*|pnpm-workspace\.yaml|vite\.config\..*)$/.test(name)) return now;
  return undefined;
}

export function withEarlierRustTests(old: string, now: string): string {
  const [had, has] = [splitRustTests(old), splitRustTests(now)];
  return had.tests === has.tests || had.tests === "" ? now : `${has.rest.trimEnd()}\n\n${had.tests}`;
}

function valueAt(json: string, key: string[]): unknown {
  return key.reduce<unknown>((value, part) => asTable(value)[part], jsonOf(json));
}

function withJsonValue(json: string, key: string[], value: unknown): string {
  if (JSON.stringify(valueAt(json, key)) === JSON.stringify(value)) return json;
  try {
    return applyEdits(json, modify(json, key, value, {}));
  } catch {
    // The check fails on a manifest of another shape, with or without this edit.
    return json;
  }
}
