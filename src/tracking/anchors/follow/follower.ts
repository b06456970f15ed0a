import type { Anchor, AnchorLocation } from "../../../model/anchor.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { tryGit } from "../../../platform/git/git.ts";
import { hashOf, readFingerprint } from "../fingerprint.ts";
import { foundAt, locationOf } from "../location.ts";
import { commitOf, Originals } from "../originals.ts";
import { bagOf, featuresOf, similarity } from "../similarity.ts";
import { type CodePlace, textOf } from "../source.ts";
import { type AnchorTarget, readingsOf, symbolsNamed, targetIn } from "../target.ts";
import type { WorkingTree } from "../working-tree.ts";
import { type CodeVersion, commitVersion, VersionDiff, workingVersion } from "./change.ts";
import { diffOf } from "./diff.ts";
import { followHistory, targetAt } from "./history.ts";
import { type FollowedCode, follow } from "./step.ts";
import { findByFingerprint } from "./without-original.ts";

const MOST_CANDIDATES = 10;
const MUCH_ALIKE = 0.75;
/** Each may hold every file that changed since its commit. */
const MOST_CHANGES_KEPT = 4;

/** Follows anchors from their originals into one version of the repository. */
export class AnchorFollower {
  readonly #root: string;
  readonly #now: CodeVersion;
  readonly #originals: Originals;
  readonly #changes = new Map<string | undefined, VersionDiff>();
  readonly #commits = new Map<string, boolean>();

  constructor(root: string, now: CodeVersion) {
    this.#root = root;
    this.#now = now;
    this.#originals = new Originals(root);
  }

  async locate(anchor: Anchor): Promise<AnchorLocation> {
    const original = await this.#originals.of(anchor);
    const { places, unsure } = await this.#find(anchor, original);
    const [place, another] = places;
    if (!place) return { state: "gone" };
    if (another || unsure) return { state: "ambiguous", candidates: places.slice(0, MOST_CANDIDATES).map(locationOf) };
    if (!anchor.hash) return foundAt(place, "fresh", false);

    const moved = place.source.path !== anchor.path || place.symbol !== anchor.symbol;
    if (hashOf(textOf(place)) === anchor.hash) return foundAt(place, "fresh", moved);
    return { ...foundAt(place, "drifted", moved), ...(original && { diff: diffOf(original, place) }) };
  }

  async #find(anchor: Anchor, original: CodePlace | undefined): Promise<FollowedCode> {
    if (!anchor.hash) return { places: await this.#byName(anchor) };
    if (!original) return findByFingerprint(anchor, this.#changeSince(undefined));
    const target = await originalTarget(anchor, original);
    const base = await this.#baseOf(anchor);
    const outcome = await follow(target, this.#changeSince(base));
    if (!base || isPlain(original, outcome)) return outcome;
    const walked = await followHistory(this.#root, target, base, this.#now);
    if (!walked) return outcome;
    // When a commit plainly deleted the code, something a little like it that came at another time is only a candidate.
    return walked.places.length > 0 ? walked : { ...outcome, unsure: true };
  }

  /** An anchor typed into a task file has no original, so it means whatever has that name today. */
  async #byName({ path, symbol }: Anchor): Promise<CodePlace[]> {
    for (const reading of readingsOf(path)) {
      const [source] = await this.#now.read([reading.path]);
      if (!source) continue;
      if (symbol) return symbolsNamed(source, symbol);
      try {
        return [(await targetIn(source, reading)).place];
      } catch (error) {
        if (!(error instanceof CoppiceError)) throw error;
      }
    }
    return [];
  }

  /** The anchor's commit or, when a rebase has dropped that, the last one in which its file was as anchored. */
  async #baseOf(anchor: Anchor): Promise<string | undefined> {
    const commit = commitOf(anchor);
    if (commit && (await this.#exists(commit))) return commit;
    const file = readFingerprint(anchor)?.file;
    if (!file) return undefined;
    const log = ["--literal-pathspecs", "log", "--format=%H %P", `--find-object=${file}`, "-2", "--", anchor.path];
    const [last = [], earlier] = (await tryGit(this.#root, log)).stdout.split("\n").map((line) => line.split(" "));
    return (earlier ? last[1] : last[0]) || undefined;
  }

  async #exists(commit: string): Promise<boolean> {
    if (!this.#commits.has(commit)) {
      this.#commits.set(commit, (await tryGit(this.#root, ["cat-file", "-e", `${commit}^{tree}`])).ok);
    }
    return this.#commits.get(commit) === true;
  }

  #changeSince(commit: string | undefined): VersionDiff {
    const root = this.#root;
    const change =
      this.#changes.get(commit) ?? new VersionDiff(root, commit ? commitVersion(root, commit) : undefined, this.#now);
    if (!this.#changes.has(commit) && this.#changes.size >= MOST_CHANGES_KEPT) this.#changes.clear();
    this.#changes.set(commit, change);
    return change;
  }
}

async function originalTarget(anchor: Anchor, place: CodePlace): Promise<AnchorTarget> {
  if (!anchor.span) return { kind: "file", place };
  return (await targetAt("symbol", place)) ?? { kind: "lines", place };
}

/** One place, which either has the old name and file or is much like the old code. */
function isPlain(original: CodePlace, { places: [place, another] }: FollowedCode): boolean {
  if (!place || another) return false;
  if (place.source.path === original.source.path && place.symbol === original.symbol) return true;
  return similarity(bagOf(featuresOf(textOf(original))), bagOf(featuresOf(textOf(place)))) >= MUCH_ALIKE;
}

export function followerFor(tree: WorkingTree): AnchorFollower {
  return new AnchorFollower(tree.root, workingVersion(tree));
}
