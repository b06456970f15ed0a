/** Lines of a file, counted from 1 and inclusive. Without them, the whole file. A folder's path ends in a slash. */
export interface Region {
  path: string;
  startLine?: number | undefined;
  endLine?: number | undefined;
}

/** Whether changes within the two are likely to conflict. */
export function overlap(ours: Region[], theirs: Region[]): boolean {
  return ours.some((a) =>
    theirs.some((b) => holds(a, b) || holds(b, a) || (a.path === b.path && reaches(a, b) && reaches(b, a))),
  );
}

function holds({ path: folder }: Region, { path }: Region): boolean {
  return folder.endsWith("/") && path.startsWith(folder);
}

function reaches({ endLine = Number.POSITIVE_INFINITY }: Region, { startLine = 1 }: Region): boolean {
  return endLine >= startLine;
}
