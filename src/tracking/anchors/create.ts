import type { Anchor } from "../../model/anchor.ts";
import { decodeText } from "../../model/text.ts";
import { tryGit } from "../../platform/git/git.ts";
import { cluesTo } from "./clues/gather.ts";
import { fingerprintText, hashOf } from "./fingerprint.ts";
import { keepOriginal } from "./originals.ts";
import { textOf } from "./source.ts";
import { storedName } from "./stored-name.ts";
import { type AnchorTarget, findTarget } from "./target.ts";
import { WorkingTree } from "./working-tree.ts";

/** Anchors `PATH`, `PATH:LINE`, `PATH:FROM-TO` or `PATH#Name` as it is now in the working tree at `root`. */
export async function createAnchor(root: string, written: string, cwd = root): Promise<Anchor> {
  const tree = new WorkingTree(root);
  return anchorOn(tree, await findTarget(tree, written, cwd), await headOf(root));
}

/** `inBulk` is for one of many anchors, which cannot each look through the whole repository. */
export async function anchorOn(
  tree: WorkingTree,
  target: AnchorTarget,
  commit: string | undefined,
  { inBulk = false } = {},
): Promise<Anchor> {
  const { source, symbol, start, end } = target.place;
  const span: [number, number] = [source.byteAt(start), source.byteAt(end)];
  // Bad bytes may lie around the anchored code, but not in it.
  decodeText(source.bytes.subarray(...span), source.path);
  keepOriginal(tree.root, source);
  return {
    path: source.path,
    ...(symbol !== undefined && { symbol: storedName(symbol) }),
    ...(target.kind !== "file" && target.kind !== "folder" && { span }),
    hash: hashOf(textOf(target.place)),
    ...(commit !== undefined && { commit }),
    fingerprint: fingerprintText(target.kind, source.digest, await cluesTo(tree, target, inBulk)),
  };
}

/** Undefined before the first commit. */
export async function headOf(root: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(root, ["rev-parse", "--verify", "--quiet", "HEAD"]);
  return ok ? stdout : undefined;
}
