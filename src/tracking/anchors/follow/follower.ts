import { type Anchor, type AnchorLocation, isFolder } from "../../../model/anchor.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { tryGit } from "../../../platform/git/git.ts";
import { findByFingerprint } from "../clues/find.ts";
import { fileDigestOf, hashOf, readFingerprint } from "../fingerprint.ts";
import { listFolder } from "../folders.ts";
import { foundAt, locationOf } from "../location.ts";
import { commitOf, Originals } from "../originals.ts";
import { bagOf, featuresOf, similarity } from "../similarity.ts";
import { type CodePlace, overlaps, textOf, wholeOf } from "../source.ts";
import { storedName } from "../stored-name.ts";
import { withSymbol } from "../syntax/outline.ts";
import { type AnchorTarget, readingsOf, symbolsNamed, targetIn } from "../target.ts";
import type { WorkingTree } from "../working-tree.ts";
import { type CodeVersion, commitVersion, VersionDiff, workingVersion } from "./change.ts";
import { diffOf } from "./diff.ts";
import { followFolder } from "./folder.ts";
import { followHistory, targetAt } from "./history.ts";
import { type FollowedCode, follow } from "./step.ts";

const MOST_CANDIDATES = 10;
const [MUCH_ALIKE, NEARLY_SAME] = [0.75, 0.9];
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
    const base = original || isFolder(anchor.path) ? await this.#baseOf(anchor) : undefined;
    const target = original && (await originalTarget(anchor, original));
    const { places, unsure } = await this.#find(anchor, target, base);
    const [place, another] = places;
    if (another || unsure) {
      const candidates = places.slice(0, MOST_CANDIDATES).map(locationOf);
      return { state: "ambiguous", candidates, ...(anchor.hash && !base && { historyMissing: true }) };
    }
    if (!place) return { state: "gone" };
    if (!anchor.hash) return foundAt(place, "fresh", false);

    // An anchor from before its language was read has no symbol, though its code may always have been in one.
    const renamed = target
      ? target.place.symbol !== place.symbol
      : anchor.symbol !== undefined && anchor.symbol !== storedName(place.symbol ?? "");
    const moved = place.source.path !== anchor.path || renamed;
    if (hashOf(textOf(place)) === anchor.hash) return foundAt(place, "fresh", moved);
    return { ...foundAt(place, "drifted", moved), ...(original && { diff: diffOf(original, place) }) };
  }

  async #find(anchor: Anchor, target: AnchorTarget | undefined, base: string | undefined): Promise<FollowedCode> {
    const change = this.#changeSince(base);
    if (isFolder(anchor.path)) return followFolder(this.#root, anchor, target?.place.source, change);
    if (!anchor.hash) return { places: await this.#byName(anchor) };
    if (!target) return findByFingerprint(anchor, change);
    const outcome = await follow(target, change);
    if (!base) return confirmed(anchor, outcome, change);
    if (isPlain(target, outcome)) return outcome;
    const walked = await followHistory(this.#root, target, base, this.#now);
    if (!walked) return outcome;
    // When a commit plainly deleted the code, something a little like it that came at another time is only a candidate.
    return walked.places.length > 0 ? walked : { ...outcome, unsure: outcome.places.length > 0 };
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
    const folder = await listFolder(this.#root, `${path}/`, this.#now.commit);
    return folder && !symbol ? [wholeOf(folder)] : [];
  }

  /** The anchor's commit or, when a rebase has dropped that, the last one in which its file was as anchored. */
  async #baseOf(anchor: Anchor): Promise<string | undefined> {
    const commit = commitOf(anchor);
    if (commit && (await this.#exists(commit))) return commit;
    const file = fileDigestOf(anchor);
    if (!file) return undefined;
    const log = ["--literal-pathspecs", "log", "--format=%H %P", `--find-object=${file}`, "-2", "--", anchor.path];
    const [last = [], earlier] = (await tryGit(this.#root, log)).stdout.split("\n").map((line) => line.split(" "));
    return (earlier ? last[1] : last[0]) || (await this.#originals.inHistory(anchor))?.commit;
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
  const kind = readFingerprint(anchor)?.kind;
  const symbol = kind === "lines" ? undefined : await targetAt("symbol", place);
  return symbol ?? { kind: kind === "block" ? kind : "lines", place: await withSymbol(place) };
}

/** With the original but no past, a look-alike in another file may have been there all along. The fingerprint knows. */
async function confirmed(anchor: Anchor, outcome: FollowedCode, change: VersionDiff): Promise<FollowedCode> {
  const [place, another] = outcome.places;
  if (place && !another && place.source.path === anchor.path) return outcome;
  const known = await findByFingerprint(anchor, change);
  const agreed = outcome.places.filter((each) => known.places.some((other) => overlaps(each, other)));
  return agreed.length === 1 && !another ? outcome : known;
}

/** One place, which has the old name and file, or the old name and much of the code, or nearly all of the code. */
function isPlain({ kind, place: original }: AnchorTarget, { places: [place, another], unsure }: FollowedCode): boolean {
  if (!place || another || unsure) return false;
  const isNamesake = place.symbol === original.symbol;
  if (isNamesake && place.source.path === original.source.path && (kind === "symbol" || kind === "file")) return true;
  const likeness = similarity(bagOf(featuresOf(textOf(original))), bagOf(featuresOf(textOf(place))));
  return likeness >= (isNamesake ? MUCH_ALIKE : NEARLY_SAME);
}

export function followerFor(tree: WorkingTree): AnchorFollower {
  return new AnchorFollower(tree.root, workingVersion(tree));
}
