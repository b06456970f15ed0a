import type { CheckTrace } from "./check-trace.ts";
import { isLinterFile, linterSections } from "./linter-settings.ts";
import { isTestFile } from "./naming.ts";
import { type BlobTexts, type FileChange, pathsOf } from "./objects.ts";
import { decisiveSettings, isRunnerFile, runnerSection, shadowsRunner } from "./runner-settings.ts";
import { brief } from "./wording.ts";

export interface RunnerChanges {
  details: string[];
  /** The manifests, settings and scripts that judge the work and have changed, harmlessly or not. */
  judges: string[];
}

/** `before` and `after` trace the same commands through the parent and through the work. */
export function changedRunner(
  changes: FileChange[],
  blobs: BlobTexts,
  before: CheckTrace,
  after: CheckTrace,
): RunnerChanges {
  const found: RunnerChanges = { details: [], judges: [] };
  for (const change of changes) {
    for (const path of pathsOf(change)) {
      const [old, now] = [change.before, change.after].map((side) =>
        side?.path === path ? (blobs.text(side.id) ?? "") : undefined,
      );
      const isGiven = before.settings.has(path);
      // A file that moves with its package says the same in its new place.
      const isMoved = !isGiven && change.before?.id === change.after?.id && path.includes("/") && keepsName(change);
      const details = [
        ...changedSteps(path, before, after),
        ...(isMoved || isNewPackage(path, changes) ? [] : changedSettings(path, old, now, isGiven)),
      ];
      if (old === undefined && shadowsRunner(path))
        details.push(`The new file ${brief(path)} would be loaded before the test runner, or instead of it.`);
      if (old !== undefined && before.scripts.has(path) && !isTestScript(path) && meaningOf(old) !== meaningOf(now))
        details.push(`The work ${now === undefined ? "removes" : "changes"} ${brief(path)}, which the check runs.`);
      const [had, has] = [old, now].map((text) => JSON.stringify(runnerSection(path, text ?? "")));
      const isLinters = isLinterFile(path)
        ? !isMoved && !isNewPackage(path, changes)
        : linterSections(path, old) !== linterSections(path, now);
      if (details.length > 0 || isGiven || isRunnerFile(path) || isLinters || had !== has) found.judges.push(path);
      found.details.push(...details);
    }
  }
  return found;
}

/** A script that the check runs and that is a test itself. */
export function isTestScript(path: string): boolean {
  return isTestFile(path)
    ? !/(^|\/)(run[^/]*|(scripts?|tools|ci)\/.*)$|^tests?\.sh$/.test(path)
    : /^tests?\/(?!run).*\.\w+$/.test(path);
}

export function changedStepNames(path: string, before: CheckTrace, after: CheckTrace): string[] {
  const [old, now] = [before, after].map(({ steps }) => steps.get(path));
  // A task's own check may ask for a script that the task is to write, and a new package brings its own.
  const existed = (name: string) => old?.get(name) !== undefined;
  const isAttached = (name: string) =>
    existed(name.replace(/^(pre|post)/, "")) || /^[A-Z.]|^shell$|^testenv\./.test(name);
  return [...new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])])].filter((name) => {
    if (meaningOf(old?.get(name)) === meaningOf(now?.get(name))) return false;
    return existed(name)
      ? (now?.has(name) ?? true) || name.startsWith("testenv")
      : old !== undefined && isAttached(name);
  });
}

function changedSteps(path: string, before: CheckTrace, after: CheckTrace): string[] {
  return changedStepNames(path, before, after).map((name) => {
    const text = after.steps.get(path)?.get(name);
    const outcome = text === undefined ? "is gone" : `is now "${brief(text)}"`;
    return `The check runs "${brief(name, 60)}" in ${brief(path)}, which ${outcome}.`;
  });
}

function changedSettings(path: string, old = "", now = "", isGiven: boolean): string[] {
  const [had, has] = [decisiveSettings(path, old, isGiven), decisiveSettings(path, now, isGiven)];
  return [...new Set([...had.keys(), ...has.keys()])]
    .filter((name) => had.get(name) !== has.get(name))
    .map((name) => `The work changes "${brief(name, 60)}" in ${brief(path)}, which decides what tests run or pass.`);
}

/** Its settings can only concern tests that are new too. */
function isNewPackage(path: string, changes: FileChange[]): boolean {
  const folder = path.replace(/[^/]*$/, "");
  const isManifest = (other = "") => ["package.json", "Cargo.toml"].some((name) => other === folder + name);
  return folder !== "" && changes.some(({ before, after }) => !before && isManifest(after?.path));
}

function keepsName(change: FileChange): boolean {
  return new Set(pathsOf(change).map((path) => path.replace(/.*\//, ""))).size === 1;
}

/** Without comment lines, blank lines and trailing space. */
function meaningOf(text: string | undefined): string | undefined {
  return text
    ?.split("\n")
    .map((line) => line.trimEnd())
    .filter((line) => !/^\s*(#(?!!)|\/\/|$)/.test(line))
    .join("\n");
}
