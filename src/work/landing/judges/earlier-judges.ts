import { posix } from "node:path";
import { isWithin } from "../../../model/text.ts";
import { changedStepNames } from "./changed-runner.ts";
import type { CheckTrace } from "./check-trace.ts";
import { withEarlierPart, withEarlierRustTests } from "./earlier-manifests.ts";
import { isLinterFile } from "./linter-settings.ts";
import { withMovedImports, wordsOfPath } from "./moved-imports.ts";
import { belongsToTests, hasTestName, isCode, isTestFile } from "./naming.ts";
import {
  BlobTexts,
  changedFiles,
  commitEdits,
  type FileChange,
  pathsIn,
  pathsOf,
  sidesOf,
  type TreeFile,
  writeBlob,
} from "./objects.ts";
import { isRunnerFile, shadowsRunner } from "./runner-settings.ts";
import { outlineTests } from "./test-outline.ts";
import { readTrace } from "./trace-reader.ts";

const PROJECT_FILE =
  /(^|\/)(package\.json|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml|pom\.xml|build\.gradle.*|\w+\.csproj)$/;
/** Each costs a git process. Further files are put back whole. */
const MOST_BLENDS = 300;

export async function restoreJudges(
  root: string,
  earlier: string,
  commit: string,
  judges: string[],
  commands: string[],
): Promise<string | undefined> {
  if (judges.length === 0) return undefined;
  const judgePaths = new Set(judges);
  const all = await changedFiles(root, earlier, commit);
  const moved = movedWords(all);
  const touched = all.filter((change) => pathsOf(change).some((path) => judgePaths.has(path)));
  const changes = moved ? withUndetectedMoves(touched) : touched;
  const blobs = new BlobTexts(root);
  await blobs.load(changes.flatMap(sidesOf).map(({ id }) => id));
  const before = await readTrace(blobs, earlier, commands, true);
  const after = await readTrace(blobs, commit, commands, true);
  const existing = changes.some(({ before, after }) => after && after.path !== before?.path)
    ? await pathsIn(root, earlier)
    : [];
  const isNeeded = neededByCheck(existing, all, after);
  const asked = new Set(commands.join(" ").match(/\w+/g));

  /** The check asks by name for a test that only the new version has. */
  function hasAskedTest({ before: old, after: now }: FileChange): boolean {
    if (!now || !isTestFile(now.path)) return false;
    const oldText = blobs.text(old?.id) ?? "";
    const isAsked = (name: string) => asked.has(name) || (name.includes(" ") && commands.join().includes(name));
    return outlineTests(now.path, blobs.text(now.id) ?? "").tests.some(
      ({ name }) => isAsked(name) && !oldText.includes(name),
    );
  }
  const keptTests = new Set(
    changes.filter(
      (change) =>
        hasAskedTest(change) ||
        (!change.before && change.after && isTestFile(change.after.path) && isNeeded(change.after.path)),
    ),
  );

  function blend(path: string, old: string, now: string): string {
    if (path.endsWith(".rs") && !belongsToTests(path)) return withEarlierRustTests(old, now);
    const part = withEarlierPart(path, old, now, changedStepNames(path, before, after));
    if (part !== undefined) return part;
    // A new test that stays may need what the work added to a helper.
    if (keptTests.size > 0 && !hasTestName(path) && onlyGrew(old, now)) return now;
    return moved && isCode(path) ? withMovedImports(old, now, moved) : old;
  }

  const removed: TreeFile[] = [];
  const written: TreeFile[] = [];
  let blends = 0;
  for (const change of changes) {
    const { before: old, after: now } = change;
    if (keptTests.has(change)) continue;
    if (!old) {
      if (now && isLoadedUnasked(now.path, keptTests.size > 0) && !isNeeded(now.path)) removed.push(now);
      continue;
    }
    const isSource = old.path.endsWith(".rs") && !belongsToTests(old.path);
    if (!now) {
      if (!isSource) written.push(old);
      continue;
    }
    const follows = isSource || (judgePaths.has(now.path) && (moved !== undefined || isNeeded(now.path)));
    if (!follows && old.path !== now.path && judgePaths.has(now.path)) removed.push(now);
    const path = follows ? now.path : old.path;
    const [oldText, text] = [blobs.text(old.id), blobs.text(now.id)];
    const canBlend = oldText !== undefined && text !== undefined && path === now.path && blends < MOST_BLENDS;
    const blended = canBlend ? blend(path, oldText, text) : oldText;
    if (blended === oldText || blended === undefined) written.push({ ...old, path });
    else if (blended !== text) {
      blends++;
      written.push({ ...now, id: await writeBlob(root, blended) });
    }
  }
  return commitEdits(root, commit, removed, written);
}

/** New fixtures, snapshots and helpers stay: they do nothing until a test asks for them. */
function isLoadedUnasked(path: string, keepsNewTests: boolean): boolean {
  if (shadowsRunner(path) || isLinterFile(path) || path.includes("__mocks__/") || path.endsWith(".npmrc")) return true;
  if (isRunnerFile(path)) return !keepsNewTests;
  return isTestFile(path);
}

/** Whether the check would miss a new file: it names it, or would find no tests without it. */
function neededByCheck(existing: string[], changes: FileChange[], { named }: CheckTrace): (path: string) => boolean {
  const tests = existing.filter(isTestFile);
  const added = changes.flatMap(({ before, after }) => (before ? [] : (after?.path ?? [])));
  const projects = [...existing, ...added].filter((path) => PROJECT_FILE.test(path)).map(posix.dirname);
  const places = [...named].map((word) => word.replace(/::.*|\/?(\.\.\.|\*.*)$/, "")).filter((word) => word.length > 1);
  const bare = [...new Set([...places, ...projects])].filter(
    (place) => place !== "." && !tests.some((test) => isWithin(test, [place])),
  );
  // Runners also take a part of a file's name, as in `vitest run parser`.
  const filters = bare.filter((word) => /^[\w.-]{3,}$/.test(word) && !tests.some((test) => test.includes(word)));
  return (path) =>
    tests.length === 0 ||
    isWithin(path, bare) ||
    (isTestFile(path) && filters.some((word) => posix.basename(path).includes(word)));
}

/** The words that tell the old paths of moved code from the new ones. Nothing if no code has moved. */
function movedWords(changes: FileChange[]): Set<string> | undefined {
  const isProduct = (file?: TreeFile) => file !== undefined && isCode(file.path) && !belongsToTests(file.path);
  const shifted = changes.filter(({ before, after }) => before?.path !== after?.path);
  const gone = new Set(shifted.flatMap(({ before }) => (before && isProduct(before) ? wordsOfPath(before.path) : [])));
  const come = new Set(shifted.flatMap(({ after }) => (after && isProduct(after) ? wordsOfPath(after.path) : [])));
  if (gone.size === 0) return undefined;
  return new Set([...gone, ...come].filter((word) => gone.has(word) !== come.has(word)));
}

/** Git misses the move of a short test whose imports changed, so a deleted test is paired with a new one. */
function withUndetectedMoves(changes: FileChange[]): FileChange[] {
  const deleted = changes.filter(({ before, after }) => before && !after && isTestFile(before.path));
  const added = new Set(changes.filter(({ before, after }) => after && !before && isTestFile(after.path)));
  const nameOf = (change: FileChange) => posix.basename(pathsOf(change)[0] ?? "");
  const byName = new Map([...added].map((change) => [nameOf(change), change]));
  const result = new Set(changes);
  for (const old of deleted) {
    const now = deleted.length === 1 && added.size === 1 ? [...added][0] : byName.get(nameOf(old));
    if (!now || !result.delete(now)) continue;
    result.delete(old);
    result.add({ before: old.before, after: now.after });
  }
  return [...result];
}

function onlyGrew(old: string, now: string): boolean {
  const lines = new Set(now.split("\n"));
  return old.split("\n").every((line) => lines.has(line));
}
