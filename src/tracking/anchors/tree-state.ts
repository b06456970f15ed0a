import { randomUUID } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { headOf } from "./create.ts";
import { hashOf } from "./fingerprint.ts";
import { changedPaths, isSearched } from "./follow/change.ts";

/** A file system's clock may tick this rarely. */
const TICK_MS = 20;

/** A value that is the same only while a working tree's code is. It is never seen again if that changed after `since`. */
export async function treeStateOf(root: string, since: number): Promise<string> {
  const head = await headOf(root);
  const stamps = (await changedPaths(root, head)).filter(isSearched).map((path) => {
    const changedAt = changeTimeOf(join(root, path));
    return `${path} ${changedAt > since - TICK_MS ? randomUUID() : changedAt}`;
  });
  return hashOf([head, ...stamps].join("\n"));
}

function changeTimeOf(path: string): number {
  try {
    return lstatSync(path).ctimeMs;
  } catch {
    return 0;
  }
}
