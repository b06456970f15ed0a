import type { Anchor, AnchorLocation } from "../../model/anchor.ts";
import { CoppiceError } from "../../model/errors.ts";
import { fileDigestOf, placeAtSpan } from "./fingerprint.ts";
import type { AnchorFollower } from "./follow/follower.ts";
import { foundAt } from "./location.ts";
import { WorkingTree } from "./working-tree.ts";

/** Where each anchor's code is now in the working tree at `root`, in the order given. Needs no store. */
export async function locateAnchors(root: string, anchors: readonly Anchor[]): Promise<AnchorLocation[]> {
  const locator = new Locator(new WorkingTree(root));
  const locations: AnchorLocation[] = [];
  for (const anchor of anchors) locations.push(locator.untouched(anchor) ?? (await locator.follow(anchor)));
  return locations;
}

/** One look at one working tree. Its anchors share what it reads and parses. */
export class Locator {
  readonly #tree: WorkingTree;
  #follower: AnchorFollower | undefined;

  constructor(tree: WorkingTree) {
    this.#tree = tree;
  }

  /** Answers without git or a parser when the file is as it was anchored, or is one that must not be read. */
  untouched(anchor: Anchor): AnchorLocation | undefined {
    try {
      const source = this.#tree.read(anchor.path);
      const place = source && source.digest === fileDigestOf(anchor) && placeAtSpan(anchor, source);
      return place ? foundAt(place, "fresh", false) : undefined;
    } catch (error) {
      if (error instanceof CoppiceError) return { state: "gone", error: error.message };
      throw error;
    }
  }

  /** For an anchor that `untouched` could not answer. */
  async follow(anchor: Anchor): Promise<AnchorLocation> {
    this.#follower ??= (await import("./follow/follower.ts")).followerFor(this.#tree);
    return this.#follower.locate(anchor);
  }
}
