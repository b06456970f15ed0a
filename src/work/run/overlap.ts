/** Lines of a file, counted from 1 and inclusive. Without them, the whole file. */
export interface Region {
  path: string;
  startLine?: number | undefined;
  endLine?: number | undefined;
}

/** Whether changes within the two are likely to conflict. */
export function overlap(ours: Region[], theirs: Region[]): boolean {
  return ours.some((a) => theirs.some((b) => a.path === b.path && reaches(a, b) && reaches(b, a)));
}

function reaches({ endLine = Number.POSITIVE_INFINITY }: Region, { startLine = 1 }: Region): boolean {
  return endLine >= startLine;
}
