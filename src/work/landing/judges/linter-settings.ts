import { posix } from "node:path";
import { isPythonManifest, sectionTexts } from "./settings-formats.ts";

const OWN_FILE =
  /^([jt]sconfig[\w.-]*\.json|biome\.jsonc?|(eslint|prettier|stylelint|oxlint)\.config\.\w+|\.(eslint|prettier|stylelint|oxlint|oxfmt|pylint)(rc(\.\w+)?|ignore)|\.?(ruff|clippy|rustfmt)\.toml|\.?mypy\.ini|\.flake8|pyrightconfig\.json|\.(golangci|rubocop)\.\w+|phpstan\.neon(\.dist)?)$/;
/** The headers of their sections in pyproject.toml, setup.cfg and tox.ini. */
export const LINTER_SECTION = /^\[+(tool\.)?(ruff|mypy|pyright|pylint|flake8|black)\b/;

/** Linters and type checkers judge work too. Their settings change often, so that matters only if the earlier ones fail it. */
export function isLinterFile(path: string): boolean {
  return OWN_FILE.test(posix.basename(path));
}

/** The linters' part of a manifest that serves other tools too. */
export function linterSections(path: string, text = ""): string {
  const sections = isPythonManifest(path) ? sectionTexts(text) : [];
  return sections.filter((section) => LINTER_SECTION.test(section)).join("");
}
