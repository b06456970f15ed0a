import { LIMITS } from "../limits.ts";

/** The shape of a backlog, however it is stored. */
export interface Links {
  parentOf(id: string): string | null;
  childrenOf(id: string): readonly string[];
  dependenciesOf(id: string): readonly string[];
}

/** Nearest first. Ends early if hand edits have made the parents loop, or nest past the limit. */
export function ancestorsOf(links: Pick<Links, "parentOf">, id: string): string[] {
  const ancestors: string[] = [];
  let parent = links.parentOf(id);
  while (parent !== null && parent !== id && !ancestors.includes(parent) && ancestors.length <= LIMITS.nestingLevels) {
    ancestors.push(parent);
    parent = links.parentOf(parent);
  }
  return ancestors;
}

/** Level by level, without `id` itself. */
export function descendantsOf(links: Pick<Links, "childrenOf">, id: string): string[] {
  const found = new Set([id]);
  for (const next of found) for (const child of links.childrenOf(next)) found.add(child);
  return [...found].slice(1);
}

/** A parent waits for its descendants anyway, so depending on one adds nothing. */
export function isRedundant(links: Links, id: string, blocker: string): boolean {
  return links.childrenOf(id).length > 0 && ancestorsOf(links, blocker).includes(id);
}
