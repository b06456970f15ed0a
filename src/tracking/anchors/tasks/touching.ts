import { type AnchorLocation, isFolder, isFound } from "../../../model/anchor.ts";
import { CoppiceError } from "../../../model/errors.ts";
import { tryGit } from "../../../platform/git/git.ts";
import { changedPaths, commitVersion } from "../follow/change.ts";
import { AnchorFollower } from "../follow/follower.ts";
import type { LocatedAnchor } from "./whereabouts.ts";

/** A test of whether an anchor's code differs between the two sides of `git diff REVISION`. */
export async function touchedBy(root: string, revision: string): Promise<(now: LocatedAnchor) => Promise<boolean>> {
  const { from, to } = await sidesOf(root, revision);
  const changed = new Set(await changedPaths(root, from, to));
  const before = new AnchorFollower(root, commitVersion(root, from));
  const after = to ? new AnchorFollower(root, commitVersion(root, to)) : undefined;
  return async (now) => {
    if ("error" in now || (isFound(now) && !now.moved && !isFolder(now.path) && !changed.has(now.path))) return false;
    return codeAt(await before.locate(now.anchor)) !== codeAt((await after?.locate(now.anchor)) ?? now);
  };
}

function codeAt(location: AnchorLocation): string {
  return isFound(location) ? `${location.path}\0${location.code}` : location.state;
}

/** One commit is compared with the working tree. `A..B`, `A...B` and `A^!` give two. */
async function sidesOf(root: string, revision: string): Promise<{ from: string; to?: string }> {
  const parsed = revision.startsWith("-") ? undefined : await tryGit(root, ["rev-parse", revision, "--"]);
  const names = parsed?.ok ? parsed.stdout.split("\n").filter((name) => name !== "--") : [];
  const [first] = names;
  if (!first) {
    throw new CoppiceError("not_found", `"${revision}" is no commit or range. Try HEAD, main...HEAD or "abc123^!".`);
  }
  const excluded = names.find((name) => name.startsWith("^"));
  return excluded ? { from: excluded.slice(1), to: first.replace("^", "") } : { from: first };
}
