import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isWithin } from "../../model/text.ts";

/** What a program may do with files. All else can be read and not written. Of two entries over a path, the nearer decides. */
export interface FileAccess {
  hidden: string[];
  readable: string[];
  writable: string[];
  /** Inside what is writable. */
  readOnly: string[];
}

/** With every link followed, as far as the path exists. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPathOf(dirname(path)), basename(path));
  }
}

/** The real paths of those that exist, each once. */
export function existing(paths: (string | undefined)[]): string[] {
  return [...new Set(paths.flatMap((path) => (path && existsSync(path) ? realPathOf(path) : [])))];
}

export function canRead({ hidden, readable, writable }: FileAccess, path: string): boolean {
  return nearest([...readable, ...writable], path) >= nearest(hidden, path);
}

export function canWrite({ hidden, writable, readOnly }: FileAccess, path: string): boolean {
  const depth = nearest(writable, path);
  return depth > 0 && depth >= nearest(hidden, path) && !isWithin(path, readOnly);
}

/** The fewest entries that give the same access. Each costs a mount whenever a program starts. */
export function simplified(access: FileAccess): FileAccess {
  const kept: FileAccess = { ...access, hidden: [], readable: [] };
  const entries = [
    ...access.hidden.map((path) => ({ path, list: kept.hidden })),
    ...access.readable.map((path) => ({ path, list: kept.readable })),
  ];
  for (const { path, list } of entries.sort((a, b) => a.path.length - b.path.length)) {
    const isWanted = canRead(access, path);
    if (canRead(kept, path) !== isWanted && isWanted === (list === kept.readable)) list.push(path);
  }
  return kept;
}

/** The length of the longest of these that holds the path, or 0. */
function nearest(entries: string[], path: string): number {
  return Math.max(0, ...entries.filter((entry) => isWithin(path, [entry])).map(({ length }) => length));
}

/** The links that these paths lead through, each with its target. */
export function linksOnTheWay(paths: string[]): Map<string, string> {
  const links = new Map<string, string>();
  const steps = new Set(paths);
  for (const step of steps) {
    steps.add(dirname(step));
    if (!existsSync(step) || !lstatSync(step).isSymbolicLink()) continue;
    const [folder, target] = [realPathOf(dirname(step)), readlinkSync(step)];
    links.set(join(folder, basename(step)), target);
    steps.add(resolve(folder, target));
  }
  return links;
}
