import type { Anchor } from "../../model/anchor.ts";
import { decodeText } from "../../model/text.ts";
import { tryGit } from "../../platform/git/git.ts";
import { fingerprintOf, hashOf } from "./fingerprint.ts";
import { keepOriginal } from "./originals.ts";
import { textOf } from "./source.ts";
import { type AnchorTarget, findTarget } from "./target.ts";
import { WorkingTree } from "./working-tree.ts";

/** Anchors `PATH`, `PATH:LINE`, `PATH:FROM-TO` or `PATH#Symbol.name` as it is now in the working tree at `root`. */
export async function createAnchor(root: string, written: string, cwd = root): Promise<Anchor> {
  const target = await findTarget(new WorkingTree(root), written, cwd);
  return anchorOn(root, target, await headOf(root));
}

export function anchorOn(root: string, target: AnchorTarget, commit: string | undefined): Anchor {
  const { source, symbol, start, end } = target.place;
  const span: [number, number] = [source.byteAt(start), source.byteAt(end)];
  // Bad bytes may lie around the anchored code, but not in it.
  decodeText(source.bytes.subarray(...span), source.path);
  keepOriginal(root, source);
  return {
    path: source.path,
    ...(symbol !== undefined && { symbol }),
    ...(target.kind !== "file" && { span }),
    hash: hashOf(textOf(target.place)),
    ...(commit !== undefined && { commit }),
    fingerprint: fingerprintOf(target.place, target.kind === "symbol" ? target.place.parameters : undefined),
  };
}

/** Undefined before the first commit. */
export async function headOf(root: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(root, ["rev-parse", "--verify", "--quiet", "HEAD"]);
  return ok ? stdout : undefined;
}
