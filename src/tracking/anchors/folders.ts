import { lstatSync } from "node:fs";
import { join } from "node:path";
import { splitNul, tryGit } from "../../platform/git/git.ts";
import { COPPICE_FOLDER } from "../../platform/project/paths.ts";
import { CodeFile } from "./source.ts";

/** Each file's path from the root, and the id that git gives its content. */
export type FileIds = Map<string, string>;

const ID_CHARACTERS = 10;

/** A folder is anchored as the text of its listing, so it has a hash, an original and a diff as a file has. */
export async function listFolder(root: string, folder: string, commit?: string): Promise<CodeFile | undefined> {
  return listingOf(folder, await fileIds(root, folder, commit));
}

/** Undefined for a folder with no files. `folder` ends in a slash. */
export function listingOf(folder: string, ids: FileIds): CodeFile | undefined {
  const paths = [...ids.keys()].filter((path) => path.startsWith(folder)).sort();
  const lines = paths.map((path) => `${path.slice(folder.length)}  ${ids.get(path)?.slice(0, ID_CHARACTERS)}\n`);
  return lines.length > 0 ? new CodeFile(folder, Buffer.from(lines.join(""))) : undefined;
}

/** The files under a folder in a commit, or else in the working tree with those that are untracked. */
export async function fileIds(root: string, folder: string, commit?: string): Promise<FileIds> {
  const listed = async (...args: string[]) => {
    const { stdout } = await tryGit(root, ["--literal-pathspecs", ...args, "--", folder || "."]);
    return splitNul(stdout);
  };
  const ids: FileIds = new Map();
  for (const row of await (commit ? listed("ls-tree", "-rz", commit) : listed("ls-files", "-sz"))) {
    const [, id = "", path = ""] = /([\da-f]{40,})(?: \d)?\t(.*)/s.exec(row) ?? [];
    ids.set(path, id);
  }
  const changed = commit ? [] : await listed("ls-files", "-moz", "--exclude-standard");
  const stats = new Map(changed.map((path) => [path, statOf(join(root, path))]));
  // Git would follow a link, and takes one path a line.
  const files = changed.filter((path) => stats.get(path)?.isFile() && !/^"|\n/.test(path));
  const input = files.map((path) => `${path}\n`).join("");
  const hashed =
    files.length > 0 ? (await tryGit(root, ["hash-object", "--stdin-paths"], { input })).stdout.split("\n") : [];
  for (const path of changed) if (!stats.get(path)) ids.delete(path);
  for (const [index, path] of files.entries()) ids.set(path, hashed[index] ?? "");
  return new Map([...ids].filter(([path]) => folder !== "" || !path.startsWith(`${COPPICE_FOLDER}/`)));
}

function statOf(path: string): ReturnType<typeof lstatSync> {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
