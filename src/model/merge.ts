/** A file in which work met other changes, and that Coppice merged where git could not. */
export interface Merge {
  path: string;
  /** The program that made it anew, if it is a lock file. Any other was merged by whole entries. */
  tool?: string;
}

export function describeMerges(merges: Merge[]): string {
  const byEntries = merges.filter(({ tool }) => !tool).map(({ path }) => path);
  return [
    byEntries.length > 0 ? `Merged with what landed first, by whole entries: ${byEntries.join(", ")}.` : [],
    merges.flatMap(({ path, tool }) => (tool ? `Regenerated ${path} with ${tool}.` : [])),
  ]
    .flat()
    .join("\n");
}
