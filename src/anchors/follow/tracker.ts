import { structuredPatch } from "diff";
import { tryGit } from "../../git/git.ts";
import type { Anchor, AnchorLocation } from "../../model/anchor.ts";
import { CoppiceError } from "../../model/errors.ts";
import { keepHead } from "../../model/text.ts";
import { hashOf, readFingerprint } from "../fingerprint.ts";
import { codeOf, foundAt, locationOf, MOST_CODE_CHARACTERS } from "../location.ts";
import { commitOf, Originals } from "../originals.ts";
import { type Place, textOf } from "../source.ts";
import { readingsOf, symbolsNamed, type Target, targetIn } from "../target.ts";
import type { WorkingTree } from "../working-tree.ts";
import { Change, commitVersion, type Version, workingVersion } from "./change.ts";
import { followHistory, targetAt } from "./history.ts";
import { follow, type Outcome } from "./step.ts";
import { findByFingerprint } from "./without-original.ts";

const MOST_CANDIDATES = 10;

/** Follows anchors from their originals into one version of the repository. */
export class Tracker {
  readonly #root: string;
  readonly #now: Version;
  readonly #originals: Originals;
  readonly #changes = new Map<string | undefined, Change>();
  readonly #commits = new Map<string, boolean>();

  constructor(root: string, now: Version) {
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

  async #find(anchor: Anchor, original: Place | undefined): Promise<Outcome> {
    if (!anchor.hash) return { places: await this.#byName(anchor) };
    if (!original) return findByFingerprint(anchor, this.#changeSince(undefined));
    const target = await originalTarget(anchor, original);
    const base = await this.#baseOf(anchor);
    const outcome = await follow(target, this.#changeSince(base));
    if (outcome.places.length === 1 || !base) return outcome;
    return (await followHistory(this.#root, target, base, this.#now)) ?? outcome;
  }

  /** An anchor typed into a task file has no original, so it means whatever has that name today. */
  async #byName({ path, symbol }: Anchor): Promise<Place[]> {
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

  #changeSince(commit: string | undefined): Change {
    const root = this.#root;
    const change =
      this.#changes.get(commit) ?? new Change(root, commit ? commitVersion(root, commit) : undefined, this.#now);
    this.#changes.set(commit, change);
    return change;
  }
}

async function originalTarget(anchor: Anchor, place: Place): Promise<Target> {
  if (!anchor.span) return { kind: "file", place };
  return (await targetAt("symbol", place)) ?? { kind: "lines", place };
}

function diffOf(before: Place, after: Place): string {
  const [old, now] = [before, after].map((place) => `${codeOf(place).replace(/\n$/, "")}\n`);
  const patch = structuredPatch("", "", old ?? "", now ?? "", "", "", { context: 3, maxEditLength: 2000 });
  const [from, to] = [before, after].map(({ source, start }) => source.lineAt(start) - 1);
  const hunks = patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart + (from ?? 0)},${oldLines} +${newStart + (to ?? 0)},${newLines} @@`,
    ...lines,
  ]);
  const header = [`--- a/${before.source.path}`, `+++ b/${after.source.path}`];
  return keepHead([...header, ...(hunks ?? ["[too many changes to show]"])].join("\n"), MOST_CODE_CHARACTERS);
}

export function trackerFor(tree: WorkingTree): Tracker {
  return new Tracker(tree.root, workingVersion(tree));
}
