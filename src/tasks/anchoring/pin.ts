import { createAnchor } from "../../anchors/create.ts";
import type { Anchor } from "../../model/anchor.ts";
import type { Workspace } from "../workspace.ts";

/** Makes anchors from ANCHOR strings, in the caller's working tree. */
export async function makeAnchors({ repository, cwd }: Workspace, written: readonly string[]): Promise<Anchor[]> {
  const anchors: Anchor[] = [];
  for (const each of new Set(written)) anchors.push(await createAnchor(repository.checkout, each, cwd));
  return anchors;
}
