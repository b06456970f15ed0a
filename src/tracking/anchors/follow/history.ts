import { tryGit } from "../../../platform/git/git.ts";
import type { CodePlace } from "../source.ts";
import { isLabel } from "../syntax/languages.ts";
import { outlineOf } from "../syntax/outline.ts";
import type { AnchorTarget } from "../target.ts";
import { type CodeVersion, commitVersion, VersionDiff } from "./change.ts";
import { type FollowedCode, follow } from "./step.ts";

interface HistoryStep {
  commit: string;
  parent: string;
}

/** Some code as one commit has it. */
interface Position {
  target: AnchorTarget;
  at: string;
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
  const doubts: Position[] = [];
  const walked = await walk(root, { target: start, at: base }, end, doubts);
  const [doubt] = doubts;
  if (!doubt || walked?.places.length) return walked;
  // It has not gone while something that it may have become lives on.
  const { places } = (await walk(root, doubt, end, [])) ?? (await stepTo(root, doubt, end));
  return places.length > 0 ? { places, unsure: true } : walked;
}

/** Adds to `doubts` what a key, a section or a test may have become, at the steps that could not say. */
async function walk(
  root: string,
  start: Position,
  end: CodeVersion,
  doubts: Position[],
): Promise<FollowedCode | undefined> {
  let { target, at } = start;
  let ahead = await commitsTouching(root, target.place.source.path, at, end);
  for (let step = 0; step < MOST_STEPS && ahead.length > 0; step++) {
    // A long history is crossed in strides, keeping half of the steps for the files that the code moves on to.
    const stride = Math.ceil((2 * ahead.length) / (MOST_STEPS - step + 1));
    const taken = ahead.splice(0, stride);
    const [parent = at, next = at] = [taken[0]?.parent, taken.at(-1)?.commit];
    const outcome = await stepTo(root, { target, at: parent }, commitVersion(root, next));
    const [place, another] = outcome.places;
    if (!place) return outcome;
    const found = !another && !outcome.unsure && (await targetAt(target.kind, place));
    if (!found) {
      if (target.kind === "symbol" && isLabel(target.place.kind))
        doubts.push({ target: (await targetAt("symbol", place)) ?? { kind: "lines", place }, at: next });
      continue;
    }
    if (place.source.path !== target.place.source.path)
      ahead = await commitsTouching(root, place.source.path, next, end);
    [target, at] = [found, next];
  }
  return at === start.at ? undefined : stepTo(root, { target, at }, end);
}

function stepTo(root: string, { target, at }: Position, end: CodeVersion): Promise<FollowedCode> {
  return follow(target, new VersionDiff(root, commitVersion(root, at), end));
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
