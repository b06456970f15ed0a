import { lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../model/errors.ts";

/** Undefined also where a folder on the way is a file. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, "ENOTDIR", "ELOOP")) return undefined;
    throw error;
  }
}

/** As git sees it: what lies behind a link is not at this path, and may be outside the checkout. */
export function statIn(checkout: string, path: string): Stats | undefined {
  const isReachable = foldersOf(path).every((folder) => statOf(join(checkout, folder))?.isDirectory());
  return isReachable ? statOf(join(checkout, path)) : undefined;
}

/** The folders on the way to a path, outermost first. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Whether writing at this path could go outside the checkout. */
export function isBehindLink(checkout: string, path: string): boolean {
  return foldersOf(path).some((folder) => statOf(join(checkout, folder))?.isSymbolicLink());
}
