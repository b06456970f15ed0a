import { tryGit } from "../../../platform/git/git.ts";
import type { CodePlace } from "../source.ts";
import { outlineOf } from "../syntax/outline.ts";
import type { AnchorTarget } from "../target.ts";
import { type CodeVersion, commitVersion, VersionDiff } from "./change.ts";
import { type FollowedCode, follow } from "./step.ts";

interface HistoryStep {
  commit: string;
  parent: string;
}

const MOST_STEPS = 24;

/**
 * Follows code through each commit that touched its file, and then to `end`. Code that was renamed, then rewritten,
 * then moved has nothing left of its original, but every step is plain. Undefined when there are no such steps.
 */
export async function followHistory(
  root: string,
  start: AnchorTarget,
  base: string,
  end: CodeVersion,
): Promise<FollowedCode | undefined> {
  let [target, at] = [start, base];
  let ahead = await commitsTouching(root, target.place.source.path, at, end);
  for (let step = 0; step < MOST_STEPS && ahead.length > 0; step++) {
    // A long history is crossed in strides, keeping half of the steps for the files that the code moves on to.
    const stride = Math.ceil((2 * ahead.length) / (MOST_STEPS - step + 1));
    const taken = ahead.splice(0, stride);
    const [parent = at, next = at] = [taken[0]?.parent, taken.at(-1)?.commit];
    const outcome = await follow(target, new VersionDiff(root, commitVersion(root, parent), commitVersion(root, next)));
    const [place, another] = outcome.places;
    if (!place) return outcome;
    const found = !another && !outcome.unsure && (await targetAt(target.kind, place));
    if (!found) continue;
    if (place.source.path !== target.place.source.path)
      ahead = await commitsTouching(root, place.source.path, next, end);
    [target, at] = [found, next];
  }
  return at === base ? undefined : follow(target, new VersionDiff(root, commitVersion(root, at), end));
}

async function commitsTouching(root: string, path: string, since: string, end: CodeVersion): Promise<HistoryStep[]> {
  const range = `${since}..${end.commit ?? "HEAD"}`;
  const args = [
    "--literal-pathspecs",
    "rev-list",
    "--reverse",
    "--format=%H %P",
    "--no-commit-header",
    "--first-parent",
    range,
    "--",
    path,
  ];
  const lines = (await tryGit(root, args)).stdout.split("\n").map((line) => line.split(" "));
  return lines.flatMap(([commit, parent]) => (commit && parent ? { commit, parent } : []));
}

/** Undefined for a symbol that the parser cannot see there. */
export async function targetAt(kind: AnchorTarget["kind"], place: CodePlace): Promise<AnchorTarget | undefined> {
  if (kind !== "symbol") return { kind, place };
  const { symbols } = await outlineOf(place.source);
  const symbol = symbols.find(({ start, end }) => start === place.start && end === place.end);
  return symbol && { kind, place: symbol };
}
