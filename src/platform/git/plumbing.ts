import { CoppiceError } from "../../model/errors.ts";
import { git, gitSync, QUIETLY, splitNul, tryGit, tryGitSync } from "./git.ts";

/** The commit that a ref names, if there is such a ref. */
export function commitOf(cwd: string, ref: string): string | undefined {
  return tryGitSync(cwd, ["rev-parse", "--quiet", "--verify", `${ref}^{commit}`]).stdout || undefined;
}

/** The text of every file in a commit, by path. */
export function filesIn(cwd: string, commit: string): Map<string, string> {
  const blobs = splitNul(gitSync(cwd, ["ls-tree", "-r", "-z", "--full-tree", commit])).flatMap((entry) => {
    const [, object, path] = /^\d+ blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    return object && path ? { object, path } : [];
  });
  const texts = readObjects(
    cwd,
    blobs.map(({ object }) => object),
  );
  return new Map(blobs.map(({ path }, index) => [path, `${texts[index]}`]));
}

export function readObjects(cwd: string, objects: string[]): Buffer[] {
  const { bytes } = tryGitSync(cwd, ["cat-file", "--batch=%(objectsize)"], { input: asLines(objects) });
  let offset = 0;
  return objects.map((object) => {
    const start = bytes.indexOf("\n", offset) + 1;
    const size = Number(bytes.toString("latin1", offset, start) || Number.NaN);
    if (Number.isNaN(size)) throw new CoppiceError("git", `git cannot read the object ${object}. Try "git fsck".`);
    offset = start + size + 1;
    return bytes.subarray(start, start + size);
  });
}

/** The id of the object that each of these names, such as `main:README.md`, if there is one. */
export function objectsNamed(cwd: string, names: string[]): (string | undefined)[] {
  if (names.length === 0) return [];
  const options = { input: asLines(names), env: { GIT_NO_LAZY_FETCH: "1" } };
  const lines = gitSync(cwd, ["cat-file", "--batch-check=%(objectname)"], options).split("\n");
  return lines.map((line) => (/^[0-9a-f]+$/.test(line) ? line : undefined));
}

function asLines(items: string[]): string {
  return items.map((item) => `${item}\n`).join("");
}

export interface NewCommit {
  /** Set to the new commit, wherever it was. */
  ref: string;
  parent: string | undefined;
  message: string;
  /** Those to add or replace. Their paths must need no quoting. */
  files: Map<string, string>;
}

/** Commits without an index or a working tree, and returns the commit. */
export function commitFiles(cwd: string, { ref, parent, message, files }: NewCommit): string {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}`;
  const known = tryGitSync(cwd, ["var", "GIT_COMMITTER_IDENT"]);
  const committer = known.ok ? known.stdout : `Coppice <> ${Math.floor(Date.now() / 1000)} +0000`;
  const commands = [
    `commit ${ref}\nmark :1\ncommitter ${committer}\n${data(message)}`,
    ...(parent ? [`from ${parent}`] : []),
    ...[...files].map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`),
    "\nget-mark :1\ndone\n",
  ];
  return gitSync(cwd, ["fast-import", "--quiet", "--force", "--done"], { input: commands.join("\n") });
}

export async function isAncestor(cwd: string, older: string, newer: string): Promise<boolean> {
  return (await tryGit(cwd, ["merge-base", "--is-ancestor", older, newer])).ok;
}

/** Points each ref at its commit, and deletes those that have none: all or nothing. */
export async function setRefs(cwd: string, refs: [ref: string, commit?: string][]): Promise<void> {
  const lines = refs.map(([ref, commit]) => (commit ? `update ${ref} ${commit}\n` : `delete ${ref}\n`));
  if (lines.length > 0) await git(cwd, [...QUIETLY, "update-ref", "--stdin"], { input: lines.join("") });
}

export interface ChangedPath {
  path: string;
  kind: "added" | "deleted" | "modified";
  /** It is a submodule afterwards. */
  isSubmodule: boolean;
}

export async function changesBetween(cwd: string, from: string, to: string): Promise<ChangedPath[]> {
  const raw = await git(cwd, ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]);
  return [...raw.matchAll(/:\d+ (\d+) \w+ \w+ (\w)\0([^\0]+)\0/g)].map(([, mode, letter, path = ""]) => ({
    path,
    kind: letter === "A" ? "added" : letter === "D" ? "deleted" : "modified",
    isSubmodule: mode === "160000",
  }));
}

/** The change from `base` to `tip`, as one commit. */
export async function squash(root: string, base: string, tip: string, subject: string): Promise<string> {
  const parents = await git(root, ["rev-parse", `${tip}^@`]);
  return parents === base ? tip : git(root, ["commit-tree", "-p", base, "-m", subject, `${tip}^{tree}`]);
}
