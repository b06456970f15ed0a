import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Anchor } from "../../model/anchor.ts";
import { tryGit } from "../../platform/git/git.ts";
import { findRepository } from "../../platform/git/repository.ts";
import { replaceFile } from "../../platform/store/disk.ts";
import { placeAtSpan, readFingerprint } from "./fingerprint.ts";
import { CodeFile, type CodePlace, unlessUnreadable } from "./source.ts";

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

  constructor(root: string) {
    this.#root = root;
  }

  async of(anchor: Anchor): Promise<CodePlace | undefined> {
    const commit = commitOf(anchor);
    for (const object of [readFingerprint(anchor)?.file, commit && `${commit}:${anchor.path}`]) {
      if (!object) continue;
      const key = `${object} ${anchor.path}`;
      if (!this.#sources.has(key)) this.#sources.set(key, await this.#read(object, anchor.path));
      const source = this.#sources.get(key);
      const place = source && placeAtSpan(anchor, source);
      if (place) return place;
    }
    return undefined;
  }

  async #read(object: string, path: string): Promise<CodeFile | undefined> {
    const copy = object.includes(":") ? undefined : copyPath(this.#root, object);
    if (copy && existsSync(copy)) return unlessUnreadable(() => new CodeFile(path, readFileSync(copy)));
    const { ok, bytes } = await tryGit(this.#root, ["cat-file", "blob", object]);
    return ok ? unlessUnreadable(() => new CodeFile(path, bytes)) : undefined;
  }
}

function copyPath(root: string, digest: string): string {
  return join(findRepository(root).commonDir, "coppice", "originals", digest);
}
