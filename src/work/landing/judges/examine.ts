import { findLeftovers } from "./forbidden.ts";
import { belongsToTests, isTestFile } from "./naming.ts";
import { BlobTexts, changedFiles, commitEdits, pathsOf, sidesOf } from "./objects.ts";
import { protectedChanges } from "./protected.ts";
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
  const changes = await changedFiles(root, `${commit}^`, commit);
  const blobs = new BlobTexts(root);
  await blobs.load(changes.flatMap(sidesOf).map(({ id }) => id));
  const { forbidden, inFixtures } = await findLeftovers(changes, blobs);
  const deleted = changes.flatMap(({ before, after }) =>
    before && !after && isTestFile(before.path) ? [`The test file ${brief(before.path)} is deleted.`] : [],
  );
  return {
    forbidden: firstFew(forbidden),
    concerns: [
      ...concernsOf("tests", deleted),
      ...concernsOf("protected", [...protectedChanges(changes, blobs, rules), ...inFixtures]),
    ],
    judges: changes.flatMap(pathsOf).filter(belongsToTests),
  };
}

/** A child of `commit` with these judges as `earlier` has them, or nothing if that is the same tree. */
export async function withEarlierJudges(
  root: string,
  earlier: string,
  commit: string,
  judges: string[],
  _rules: JudgeRules,
): Promise<string | undefined> {
  const changes = await changedFiles(root, earlier, commit);
  const edited = changes.filter((change) => change.before && pathsOf(change).some((path) => judges.includes(path)));
  const restored = edited.flatMap(({ before }) => before ?? []);
  return commitEdits(root, commit, [], restored);
}

function concernsOf(kind: Concern["kind"], details: string[]): Concern[] {
  return firstFew(details).map((detail) => ({ kind, detail }));
}
