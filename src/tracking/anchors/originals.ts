import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Anchor, isFolder } from "../../model/anchor.ts";
import { tryGit } from "../../platform/git/git.ts";
import { findRepository } from "../../platform/git/repository.ts";
import { replaceFile } from "../../platform/store/disk.ts";
import { fileDigestOf, placeAtSpan } from "./fingerprint.ts";
import { listFolder } from "./folders.ts";
import { readBlobs } from "./follow/change.ts";
import { CodeFile, type CodePlace, unlessUnreadable } from "./source.ts";

/** One version of a file in history. */
interface PastFile {
  source: CodeFile;
  /** The newest commit that is known to have it. */
  commit: string;
}

const MOST_VERSIONS_READ = 100;

/** Keeps a file as it was anchored. Git may never have it: it may be uncommitted, or its commit may be dropped. */
export function keepOriginal(root: string, source: CodeFile): void {
  const path = copyPath(root, source.digest);
  if (!existsSync(path)) replaceFile(path, source.bytes, { flush: false });
}

/** The anchor's commit, unless a task file has something there that git could take for an option. */
export function commitOf({ commit }: Anchor): string | undefined {
  return commit && /^[\da-f]{7,64}$/.test(commit) ? commit : undefined;
}

/** Finds anchored code as it was, within its file as it was. Anchors on one file share that file. */
export class Originals {
  readonly #root: string;
  readonly #sources = new Map<string, CodeFile | undefined>();
  readonly #pasts = new Map<string, Promise<PastFile[]>>();

  constructor(root: string) {
    this.#root = root;
  }

  async of(anchor: Anchor): Promise<CodePlace | undefined> {
    const commit = commitOf(anchor);
    for (const object of [fileDigestOf(anchor), commit && `${commit}:${anchor.path}`]) {
      if (!object) continue;
      const key = `${object} ${anchor.path}`;
      if (!this.#sources.has(key)) this.#sources.set(key, await this.#read(object, anchor.path));
      const source = this.#sources.get(key);
      const place = source && placeAtSpan(anchor, source);
      if (place) return place;
    }
    const past = await this.inHistory(anchor);
    return past && placeAtSpan(anchor, past.source);
  }

  /**
   * The anchored file among the versions that its path has had. A digest is git's id for it only in a SHA-1 repository,
   * and if it was committed with LF line endings.
   */
  async inHistory(anchor: Anchor): Promise<PastFile | undefined> {
    const [digest, commit] = [fileDigestOf(anchor), commitOf(anchor)];
    if (!digest || isFolder(anchor.path)) return undefined;
    const key = `${commit} ${anchor.path}`;
    const past = this.#pasts.get(key) ?? this.#versionsOf(anchor.path, commit);
    this.#pasts.set(key, past);
    return (await past).find(({ source }) => source.digest === digest);
  }

  /** The first ones after a commit or, where that is missing, the latest. */
  async #versionsOf(path: string, since: string | undefined): Promise<PastFile[]> {
    const log = (...args: string[]) => tryGit(this.#root, ["--literal-pathspecs", "rev-list", ...args, "--", path]);
    const after = since ? await log("--reverse", `${since}..HEAD`) : undefined;
    const { stdout } = after?.ok ? after : await log(`-${MOST_VERSIONS_READ}`, "HEAD");
    const commits = path.includes("\n") ? [] : stdout.split("\n", MOST_VERSIONS_READ).filter(Boolean);
    const blobs = await readBlobs(
      this.#root,
      commits.map((commit) => `${commit}:${path}`),
    );
    return commits.flatMap((commit, index) => {
      const bytes = blobs[index];
      const source = bytes && unlessUnreadable(() => new CodeFile(path, bytes));
      return source ? { source, commit } : [];
    });
  }

  async #read(object: string, path: string): Promise<CodeFile | undefined> {
    const copy = object.includes(":") ? undefined : copyPath(this.#root, object);
    if (copy && existsSync(copy)) return unlessUnreadable(() => new CodeFile(path, readFileSync(copy)));
    if (isFolder(path)) return copy ? undefined : listFolder(this.#root, path, object.split(":")[0]);
    const { ok, bytes } = await tryGit(this.#root, ["cat-file", "blob", object]);
    return ok ? unlessUnreadable(() => new CodeFile(path, bytes)) : undefined;
  }
}

function copyPath(root: string, digest: string): string {
  return join(findRepository(root).commonDir, "coppice", "originals", digest);
}
