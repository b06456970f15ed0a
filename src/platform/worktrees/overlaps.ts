import { CoppiceError } from "../../model/errors.ts";
import { fromStandardInput } from "../git/git.ts";
import type { Checkout } from "./checkout.ts";

/** A file that both the target and the work have changed. */
export interface Overlap {
  path: string;
  /** What git has merged them to. Absent if they conflict. */
  merge?: string | undefined;
  /** Absent unless both have it as a plain file. With no `base`, both have added it. */
  blobs?: { mode: string; base: string | undefined; ours: string; theirs: string };
}

export interface NewFile {
  path: string;
  mode: string;
  bytes: Buffer;
}

/** The merge driver that the repository names for each of these files. `text` is git's usual one. */
export async function driversOf(checkout: Checkout, paths: string[]): Promise<string[]> {
  const [listed, usual] = await Promise.all([
    checkout.git(["check-attr", "-z", "--stdin", "merge"], { input: paths.join("\0") }),
    checkout.tryGit(["config", "--get", "merge.default"]),
  ]);
  const named: Record<string, string> = { set: "text", unset: "binary", unspecified: usual.stdout || "text" };
  return [...listed.matchAll(/\0merge\0([^\0]*)\0/g)].map(([, value = ""]) => named[value] ?? value);
}

export async function readBlobs(checkout: Checkout, names: string[]): Promise<Map<string, Buffer>> {
  const { bytes } = await checkout.tryGit(["cat-file", "--batch=%(objectsize)"], { input: `${names.join("\n")}\n` });
  const blobs = new Map<string, Buffer>();
  let offset = 0;
  for (const name of names) {
    const start = bytes.indexOf("\n", offset) + 1;
    const size = Number(bytes.toString("latin1", offset, start) || Number.NaN);
    if (Number.isNaN(size)) throw new CoppiceError("git", `git cannot read ${name}. Try "git fsck".`);
    blobs.set(name, bytes.subarray(start, start + size));
    offset = start + size + 1;
  }
  return blobs;
}

/** Stages these bytes as they are, and checks them out through the repository's filters. */
export async function stageFiles(checkout: Checkout, files: NewFile[]): Promise<void> {
  if (files.length === 0) return;
  let entries = "";
  for (const { path, mode, bytes } of files)
    entries += `${mode} ${await checkout.git(["hash-object", "-w", "--stdin"], { input: bytes })}\t${path}\0`;
  await checkout.git(["update-index", "-z", "--index-info"], { input: entries });
  await checkout.git(["checkout-index", "--force", "-u", "-z", "--stdin"], {
    input: files.map(({ path }) => path).join("\0"),
  });
}

/** Stages the file as it is in the worktree, and returns it as git stores it. Empty if it has been removed. */
export async function takeFile(checkout: Checkout, path: string): Promise<Buffer> {
  await checkout.git(fromStandardInput("add", "--force"), { input: path });
  return (await checkout.tryGit(["cat-file", "blob", `:0:${path}`])).bytes;
}
