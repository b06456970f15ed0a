import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gitSync, tryGitSync } from "../../../platform/git/git.ts";
import { objectsNamed, readObjects } from "../../../platform/git/plumbing.ts";

/** What applying a change would do. */
export type Effect = "nothing" | "change" | "conflict";

/** The change from `parent` to `commit`. */
export interface Patch {
  commit: string;
  parent: string;
}

/** A file's blob before and after a change. Undefined where there is no such file. */
interface FileChange {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** Each takes a process. Beyond these, a change is judged by its other files. */
const MOST_MERGES = 100;

/** What cherry-picking each of these onto `tip` would do. It needs no working tree, and writes nothing to the repository. */
export function effectsOn(root: string, tip: string, patches: Patch[]): Effect[] {
  if (patches.length === 0) return [];
  const changes = changesIn(root, patches);
  const paths = [...new Set(changes.flat().map(({ path }) => path))];
  const blobs = objectsNamed(
    root,
    paths.map((path) => `${tip}:${path}`),
  );
  const blobAt = new Map(paths.map((path, index) => [path, blobs[index]]));

  let merges = 0;
  return changes.map((files) => {
    const differing = files.filter(({ path, after }) => blobAt.get(path) !== after);
    const contested = differing.filter(({ path, before }) => blobAt.get(path) !== before);
    let effect: Effect = contested.length < differing.length ? "change" : "nothing";
    for (const { path, before, after } of contested) {
      const now = blobAt.get(path);
      if (!now || !before || !after) return "conflict";
      const merged = merges++ < MOST_MERGES ? effectOfMerging(root, [now, before, after]) : "nothing";
      if (merged === "conflict") return merged;
      if (merged === "change") effect = merged;
    }
    return effect;
  });
}

/** Submodules are left out, and so are paths that git cannot be asked about by the line. */
function changesIn(root: string, patches: Patch[]): FileChange[][] {
  const input = patches.map(({ commit, parent }) => `${commit} ${parent}\n`).join("");
  const raw = gitSync(root, ["diff-tree", "--stdin", "--always", "-r", "-z", "--no-renames", "--ignore-submodules"], {
    input,
  });
  const changes: FileChange[][] = [];
  const blob = (name: string | undefined) => (/^0+$/.test(name ?? "") ? undefined : name);
  for (const [, before, after, path] of raw.matchAll(/:\d+ \d+ (\w+) (\w+) \w\0([^\0]+)\0|\w+\0/g)) {
    if (path === undefined) changes.push([]);
    else if (!/[\r\n]/.test(path)) changes.at(-1)?.push({ path, before: blob(before), after: blob(after) });
  }
  return changes;
}

function effectOfMerging(root: string, blobs: [now: string, before: string, after: string]): Effect {
  const folder = mkdtempSync(join(process.getBuiltinModule("node:os").tmpdir(), "coppice-"));
  try {
    const texts = readObjects(root, blobs);
    const files = texts.map((text, index) => {
      writeFileSync(join(folder, `${index}`), text);
      return join(folder, `${index}`);
    });
    const { ok, bytes } = tryGitSync(root, ["merge-file", "--quiet", "--stdout", ...files]);
    return !ok ? "conflict" : texts[0]?.equals(bytes) ? "nothing" : "change";
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
