import { changedRunner, isTestScript } from "./changed-runner.ts";
import { ROOT_MANIFESTS, TOOLING } from "./check-trace.ts";
import { restoreJudges } from "./earlier-judges.ts";
import { findLeftovers } from "./forbidden.ts";
import { goSwitches, leavesGoBuild } from "./go-switches.ts";
import { belongsToTests, hasTestName, isCode, isTestFile } from "./naming.ts";
import { BlobTexts, changedFiles, type FileChange, pathsOf, sidesOf, type TreeFile } from "./objects.ts";
import { protectedChanges } from "./protected.ts";
import { splitRustTests } from "./rust-modules.ts";
import { readTrace } from "./trace-reader.ts";
import { weakenedTests } from "./weakened-tests.ts";
import { brief, firstFew } from "./wording.ts";

export interface JudgeRules {
  /** The check and the tasks' own checks, as shell text. */
  commands: string[];
  /** Glob patterns from the `protect` setting. */
  protect: string[];
  /** Git's active hooks folder, from the repository's root, if it is inside the checkout. */
  hooksFolder: string | undefined;
}

export interface Concern {
  kind: "tests" | "runner" | "protected";
  detail: string;
}

export interface Examination {
  /** What the agent must take out. */
  forbidden: string[];
  /** Why the work must wait. */
  concerns: Concern[];
  /** The tests, runner settings and check scripts that the work touches. */
  judges: string[];
}

/** What a commit does to the things that judge it. Reads git objects only, and runs none of the project's code. */
export async function examineWork(root: string, commit: string, rules: JudgeRules): Promise<Examination> {
  const parent = `${commit}^`;
  const changes = await changedFiles(root, parent, commit);
  const paths = changes.flatMap(pathsOf);
  const blobs = new BlobTexts(root);
  const files = changes.flatMap(sidesOf);
  // In a huge commit, the judges are read before room runs out.
  const urgent = files.filter(({ path }) => isTestFile(path) || mayBeRun(path));
  await blobs.load([
    ...ROOT_MANIFESTS.flatMap((path) => [`${parent}:${path}`, `${commit}:${path}`]),
    ...[...urgent, ...files].map(({ id }) => id),
  ]);

  const isDeep = changes.some(({ before }) => before && mayBeRun(before.path) && !belongsToTests(before.path));
  const before = await readTrace(blobs, parent, rules.commands, isDeep);
  const after = await readTrace(blobs, commit, rules.commands, isDeep);
  const runner = changedRunner(changes, blobs, before, after);
  const { forbidden, inFixtures } = await findLeftovers(changes, blobs);

  const isTest = (path: string) => isTestFile(path) || (before.scripts.has(path) && isTestScript(path));
  const rust = changes.filter((change) => changesRustTests(change, blobs));
  const testSide = (file: TreeFile | undefined) =>
    file && (isTest(file.path) || file.path.endsWith(".rs")) ? { ...file, text: blobs.text(file.id) ?? "" } : undefined;
  const edits = [...new Set([...changes.filter((change) => pathsOf(change).some(isTest)), ...rust])];
  const unread = edits.flatMap(({ before: old, after: now }) =>
    old && old.id !== now?.id && blobs.isUnread(old.id)
      ? [`${brief(old.path)} is too large to compare its tests.`]
      : [],
  );
  const weakened = weakenedTests(
    edits.map((edit) => ({
      before: testSide(edit.before),
      after: losesTestName(edit) ? undefined : testSide(edit.after),
    })),
  );

  const switches = changes.flatMap(({ before, after }) =>
    after ? goSwitches(after.path, blobs.text(before?.id), blobs.text(after.id)) : [],
  );

  return {
    forbidden: firstFew(forbidden),
    concerns: [
      ...concernsOf("tests", [...weakened, ...switches, ...unread]),
      ...concernsOf("runner", runner.details),
      ...concernsOf("protected", [...protectedChanges(changes, blobs, rules), ...inFixtures]),
    ],
    judges: [...new Set([...paths.filter(belongsToTests), ...edits.flatMap(pathsOf), ...runner.judges])].sort(),
  };
}

/**
 * A child of `commit` with these judges as `earlier` has them, or nothing if that is the same tree.
 * What honest work needs stays: new dependencies and fixtures, moved imports, and new tests that the check names.
 */
export function withEarlierJudges(
  root: string,
  earlier: string,
  commit: string,
  judges: string[],
  rules: JudgeRules,
): Promise<string | undefined> {
  return restoreJudges(root, earlier, commit, judges, rules.commands);
}

/** Following the check beyond the root's manifests costs git processes, so it is done only for such files. */
function mayBeRun(path: string): boolean {
  if (isCode(path) && /(^|\/)(src|lib|app)\//.test(path)) return path.endsWith(".sh");
  return (
    /(^|\/)((package|composer)\.json|tox\.ini|\.?[^./]+)$|\.((ba)?sh|mk)$/.test(path) ||
    (isCode(path) && TOOLING.test(path))
  );
}

/** Few runners take every file of a tests folder. Cargo is one that does. */
function losesTestName({ before, after }: FileChange): boolean {
  if (!before || !after || !hasTestName(before.path) || after.path.endsWith(".rs")) return false;
  return !isTestFile(after.path) || !hasTestName(after.path) || leavesGoBuild(before.path, after.path);
}

function changesRustTests({ before, after }: FileChange, blobs: BlobTexts): boolean {
  if (!(before ?? after)?.path.endsWith(".rs")) return false;
  const [old = "", now = ""] = [before, after].map((side) => blobs.text(side?.id));
  const [had, has] = [splitRustTests(old), splitRustTests(now)];
  return had.tests !== has.tests || /#\[(\w+::)?test\]/.test(had.rest);
}

function concernsOf(kind: Concern["kind"], details: string[]): Concern[] {
  return firstFew(details).map((detail) => ({ kind, detail }));
}
