import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { CoppiceError, hasCode, messageOf } from "../../model/errors.ts";
import { checkSize, LIMITS } from "../../model/limits.ts";
import { CodeFile } from "./source.ts";

/** The files of a checkout, each read at most once. Make a new one to see later edits. */
export class WorkingTree {
  readonly root: string;
  readonly #sources = new Map<string, CodeFile | undefined>();

  constructor(root: string) {
    this.root = realpathSync.native(root);
  }

  /** Undefined when there is no such file. Refuses one that is outside the repository or is not text. */
  read(path: string): CodeFile | undefined {
    if (!this.#sources.has(path)) this.#sources.set(path, readSource(this.root, path));
    return this.#sources.get(path);
  }
}

/** The source is named by its real path from `root`, whatever links led to it. */
export function readSource(root: string, path: string): CodeFile | undefined {
  const real = realPathOf(root, path);
  try {
    const stats = statSync(resolve(root, real));
    if (!stats.isFile()) return undefined;
    checkSize(path, stats.size, LIMITS.anchoredFileBytes);
    return new CodeFile(real, readFileSync(resolve(root, real)));
  } catch (cause) {
    if (hasCode(cause, "ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE")) return undefined;
    if (!hasCode(cause, "EACCES", "EPERM")) throw cause;
    throw new CoppiceError("invalid_input", `Cannot read ${path} (${messageOf(cause)}). Check its permissions.`);
  }
}

/** A path as a user typed it in `cwd`, from `root`. One that is already from `root` is taken too. */
export function pathFrom(root: string, cwd: string, typed: string): string {
  const spellings = [typed, typed.replaceAll("\\", "/")];
  const tries = [cwd, root].flatMap((base) => spellings.map((path) => resolve(base, path)));
  return realPathOf(root, tries.find(existsSync) ?? resolve(followLinks(cwd), typed), typed);
}

/** From `root`, with forward slashes. The file need not exist, but its place must be in the repository. */
function realPathOf(root: string, path: string, name = path): string {
  const inner = relative(root, followLinks(resolve(root, path)));
  const parts = inner.split(sep);
  if (parts[0] === ".." || isAbsolute(inner) || parts.some((part) => part.toLowerCase() === ".git")) {
    throw new CoppiceError("invalid_input", `${name} leads outside the repository's files. Name a file inside it.`);
  }
  return parts.join("/");
}

function followLinks(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
