import type { Anchor } from "../../../model/anchor.ts";
import { hashOf, readFingerprint } from "../fingerprint.ts";
import { fileIds, listFolder, listingOf } from "../folders.ts";
import { resemblance } from "../sample.ts";
import { bagOf, leaders, ranked, similarity } from "../similarity.ts";
import { type CodeFile, wholeOf } from "../source.ts";
import type { VersionDiff } from "./change.ts";
import type { FollowedCode } from "./step.ts";

const [LEAST, SURE, TIE] = [0.3, 0.55, 0.05];

/** A folder is itself while it has files. After that it is the new folder with most of its files' names and contents. */
export async function followFolder(
  root: string,
  anchor: Anchor,
  original: CodeFile | undefined,
  { before, after }: VersionDiff,
): Promise<FollowedCode> {
  const same = await listFolder(root, anchor.path, after.commit);
  if (same || !anchor.hash) return { places: same ? [wholeOf(same)] : [] };
  const [now, then] = await Promise.all([fileIds(root, "", after.commit), before && fileIds(root, "", before.commit)]);
  const old = foldersOf(then?.keys() ?? []);
  const listings = [...foldersOf(now.keys())].flatMap(([folder, paths]) => {
    const ids = new Map(paths.map((path) => [path, now.get(path) ?? ""]));
    return (!old.has(folder) && listingOf(folder, ids)) || [];
  });
  const exact = listings.filter(({ text }) => hashOf(text) === anchor.hash);
  if (exact.length > 0) return { places: exact.map(wholeOf) };

  const entries = ({ text }: CodeFile) => bagOf(text.trim().split(/ {2}|\n/));
  const sample = readFingerprint(anchor)?.clues?.file;
  const ranking = ranked(listings, (listing) =>
    original ? similarity(entries(original), entries(listing)) : sample ? resemblance(sample, wholeOf(listing)) : 0,
  );
  const places = leaders(ranking, LEAST, TIE).map(wholeOf);
  return { places, unsure: !before || (places.length > 0 && (ranking[0]?.score ?? 0) < SURE) };
}

/** Every folder that has files, with all those under it. */
function foldersOf(paths: Iterable<string>): Map<string, string[]> {
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    for (const { index } of path.matchAll(/\//g)) {
      const folder = path.slice(0, index + 1);
      if (!folders.get(folder)?.push(path)) folders.set(folder, [path]);
    }
  }
  return folders;
}
