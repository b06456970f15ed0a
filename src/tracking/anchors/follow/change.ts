import { LIMITS } from "../../../model/limits.ts";
import { git, splitNul, tryGit } from "../../../platform/git/git.ts";
import { CodeFile, unlessUnreadable } from "../source.ts";
import { familyOf } from "../syntax/languages.ts";
import type { WorkingTree } from "../working-tree.ts";

/** One state of the repository's files. */
export interface CodeVersion {
  /** Undefined for the working tree. */
  readonly commit?: string;
  /** Leaves out what is missing or is not text. */
  read(paths: string[]): Promise<CodeFile[]>;
}

export interface ChangedFile {
  before?: CodeFile;
  after?: CodeFile;
}

export function workingVersion(tree: WorkingTree): CodeVersion {
  return { read: async (paths) => paths.flatMap((path) => unlessUnreadable(() => tree.read(path)) ?? []) };
}

export function commitVersion(root: string, commit: string): CodeVersion {
  const sources = new Map<string, CodeFile | undefined>();
  return {
    commit,
    async read(paths) {
      const unread = paths.filter((path) => !sources.has(path) && !path.includes("\n"));
      const blobs = await readBlobs(
        root,
        unread.map((path) => `${commit}:${path}`),
      );
      for (const [index, path] of unread.entries()) {
        const bytes = blobs[index];
        sources.set(path, bytes && unlessUnreadable(() => new CodeFile(path, bytes)));
      }
      return paths.flatMap((path) => sources.get(path) ?? []);
    },
  };
}

/** Each of `names` is `COMMIT:PATH`. */
export async function readBlobs(root: string, names: string[]): Promise<(Buffer | undefined)[]> {
  if (names.length === 0) return [];
  const input = names.map((name) => `${name}\n`).join("");
  const { bytes } = await tryGit(root, ["cat-file", "--batch"], { input });
  let at = 0;
  return names.map(() => {
    const body = bytes.indexOf("\n", at) + 1;
    const [, type, size] = /^[\da-f]+ (\w+) (\d+)\n$/.exec(bytes.toString("utf8", at, body)) ?? [];
    at = size === undefined ? body : body + Number(size) + 1;
    return type === "blob" && Number(size) <= LIMITS.anchoredFileBytes ? bytes.subarray(body, at - 1) : undefined;
  });
}

/** What happened between two versions. With no `before`, nothing is known of the past and every file counts as new. */
export class VersionDiff {
  readonly before: CodeVersion | undefined;
  readonly after: CodeVersion;
  readonly #root: string;
  readonly #files = new Map<string, Promise<ChangedFile[]>>();
  #paths: Promise<string[]> | undefined;

  constructor(root: string, before: CodeVersion | undefined, after: CodeVersion) {
    this.#root = root;
    this.before = before;
    this.after = after;
  }

  /** The other changed files that code from `path` could have gone to. A rename is a deletion and an addition. */
  async filesBeside(path: string): Promise<ChangedFile[]> {
    const family = familyOf(path);
    const files = this.#files.get(family) ?? this.#readFamily(family);
    this.#files.set(family, files);
    return (await files).filter(({ before, after }) => (before ?? after)?.path !== path);
  }

  async #readFamily(family: string): Promise<ChangedFile[]> {
    this.#paths ??= changedPaths(this.#root, this.before?.commit, this.after.commit);
    const paths = (await this.#paths).filter((path) => familyOf(path) === family && isSearched(path));
    const files = new Map<string, ChangedFile>();
    for (const before of (await this.before?.read(paths)) ?? []) files.set(before.path, { before });
    // A new link to a file does not make that file new.
    const listed = new Set(paths);
    for (const after of await this.after.read(paths)) {
      if (listed.has(after.path)) files.set(after.path, { ...files.get(after.path), after });
    }
    return [...files.values()];
  }
}

/** Tasks quote code, and are no place for it to have moved to. */
export function isSearched(path: string): boolean {
  return !path.startsWith(".coppice/");
}

/** With no `to`, the working tree and its untracked files. With no `from`, every file. */
export async function changedPaths(root: string, from?: string, to?: string): Promise<string[]> {
  const everything = to ? ["ls-tree", "-r", "--name-only", "-z", to] : ["ls-files", "-z"];
  const calls = [
    from ? ["diff", "--name-only", "--no-renames", "-z", from, ...(to ? [to] : []), "--"] : everything,
    ...(to ? [] : [["ls-files", "--others", "--exclude-standard", "-z"]]),
  ];
  const outputs = await Promise.all(calls.map((args) => git(root, args)));
  return [...new Set(outputs.flatMap(splitNul))];
}
