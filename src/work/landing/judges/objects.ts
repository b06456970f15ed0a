import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { git, QUIETLY, splitNul, tryGit } from "../../../platform/git/git.ts";

export interface TreeFile {
  path: string;
  mode: string;
  id: string;
}

/** An added file has no `before`, a deleted one no `after`, and a renamed one has two paths. */
export interface FileChange {
  before?: TreeFile;
  after?: TreeFile;
}

const FILE_BYTES = 2 * 1024 ** 2;
const TOTAL_BYTES = 64 * 1024 ** 2;
const RAW_ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|\w)\0([^\0]+)\0/g;

export async function changedFiles(root: string, from: string, to: string): Promise<FileChange[]> {
  const raw = await git(root, ["diff-tree", "-r", "-z", "-M", "-l400", "--ignore-submodules=none", from, to]);
  const side = (path: string, mode = "", id = "") => (Number(mode) ? { path, mode, id } : undefined);
  return [...raw.matchAll(RAW_ENTRY)].map(([, oldMode, mode, oldId, id, oldPath, path = ""]) => ({
    before: side(oldPath ?? path, oldMode, oldId),
    after: side(path, mode, id),
  }));
}

export function sidesOf({ before, after }: FileChange): TreeFile[] {
  return [before, after].filter((side) => side !== undefined);
}

export function pathsOf(change: FileChange): string[] {
  return [...new Set(sidesOf(change).map(({ path }) => path))];
}

export async function pathsIn(root: string, commit: string): Promise<string[]> {
  return splitNul(await git(root, ["ls-tree", "-r", "-z", "--full-tree", "--name-only", commit]));
}

/** Blobs by id or by `commit:path`, read in bulk, up to a limit for each and for all. */
export class BlobTexts {
  readonly #sizes = new Map<string, number | undefined>();
  readonly #texts = new Map<string, string | undefined>();
  #room = TOTAL_BYTES;

  constructor(readonly root: string) {}

  /** Two git processes at most. When room runs out, the first names have been served. */
  async load(names: string[]): Promise<void> {
    const wanted = [...new Set(names)].filter((name) => !this.#sizes.has(name) && !/[\r\n]/.test(name));
    if (wanted.length === 0) return;
    const found = await git(this.root, ["cat-file", "--batch-check=%(objecttype) %(objectsize)"], linesOf(wanted));
    const sizes = found.split("\n").map((line) => /^blob (\d+)$/.exec(line)?.[1]);
    const fitting = wanted.filter((name, index) => {
      const size = sizes[index] === undefined ? undefined : Number(sizes[index]);
      this.#sizes.set(name, size);
      if (size === undefined || size > Math.min(FILE_BYTES, this.#room)) return false;
      this.#room -= size;
      return true;
    });
    if (fitting.length === 0) return;
    const { ok, bytes } = await tryGit(this.root, ["cat-file", "--batch=%(objectsize)"], linesOf(fitting));
    let offset = 0;
    for (const name of ok ? fitting : []) {
      const start = bytes.indexOf("\n", offset) + 1;
      const end = start + (this.size(name) ?? 0);
      this.#texts.set(name, decode(bytes.subarray(start, end)));
      offset = end + 1;
    }
  }

  has(name: string): boolean {
    return this.#sizes.has(name);
  }

  size(name: string): number | undefined {
    return this.#sizes.get(name);
  }

  /** With plain newlines and no byte order mark. Nothing for a blob that is missing, binary or unread. */
  text(name: string | undefined): string | undefined {
    return name === undefined ? undefined : this.#texts.get(name);
  }

  /** It exists, but there was no room for it. */
  isUnread(name: string): boolean {
    return this.size(name) !== undefined && !this.#texts.has(name);
  }
}

function linesOf(names: string[]): { input: string } {
  return { input: `${names.join("\n")}\n` };
}

function decode(bytes: Buffer): string | undefined {
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
  // One NUL in a comment must not hide a source file, so binary means many bytes that are not text.
  const head = text.slice(0, 8000);
  return head.replace(/[^\0\ufffd]/g, "").length > head.length / 10 ? undefined : text.replace(/\r\n?/g, "\n");
}

export async function writeBlob(root: string, text: string): Promise<string> {
  return git(root, ["hash-object", "-w", "--stdin"], { input: text });
}

/** A child of `parent` with these files removed, then those written. Nothing if that is the same tree. */
export async function commitEdits(
  root: string,
  parent: string,
  removed: TreeFile[],
  written: TreeFile[],
): Promise<string | undefined> {
  if (removed.length + written.length === 0) return undefined;
  const folder = await mkdtemp(join(tmpdir(), "coppice-judges-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  const indexed = (args: string[], input?: string) =>
    git(root, [...QUIETLY, "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", ...args], { env, input });
  try {
    const entries = [...removed.map((file) => ({ ...file, mode: "0" })), ...written];
    await indexed(["read-tree", parent]);
    await indexed(
      ["update-index", "-z", "--index-info"],
      entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join(""),
    );
    const tree = await indexed(["write-tree"]);
    if (tree === (await git(root, ["rev-parse", `${parent}^{tree}`]))) return undefined;
    const identity = ["-c", "user.name=Coppice", "-c", "user.email=coppice@localhost"];
    return await git(root, [...identity, "commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Earlier judges", tree]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
