import { rmSync } from "node:fs";
import { createAnchor } from "../../src/tracking/anchors/create.ts";
import { locateAnchors } from "../../src/tracking/anchors/locate.ts";
import { gitRepo, Repo, scratch } from "./repo.ts";

/** Writes files. Null deletes one, or a folder. */
export function change(repo, files = {}) {
  for (const [path, text] of Object.entries(files)) {
    if (text === null) rmSync(repo.path(path), { recursive: true });
    else repo.write(path, text);
  }
}

/**
 * Anchors `at`. `given` changes files and says where the anchor is then. `givenAlone` does so in a repository that
 * has the first files and these changes, and has never had the original.
 */
export async function anchored(files, at) {
  const repo = gitRepo(files);
  const anchor = await createAnchor(repo.dir, at);
  const given = async (changes?) => {
    change(repo, changes);
    return (await locateAnchors(repo.dir, [anchor]))[0];
  };
  const givenAlone = async (changes) =>
    (await locateAnchors(withoutHistory({ ...files, ...changes }).dir, [anchor]))[0];
  return { repo, anchor, given, givenAlone };
}

export function withoutHistory(files) {
  const repo = new Repo(scratch());
  repo.git("init", "--template=");
  change(repo, Object.fromEntries(Object.entries(files).filter(([, text]) => text !== null)));
  return repo;
}
