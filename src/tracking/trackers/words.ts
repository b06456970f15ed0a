import { DEFAULT_PRIORITY, type Kind } from "../../model/task.ts";
import { parsePriority } from "../../model/vocabulary.ts";

const KINDS = new Map<string, Kind>([
  ["bug", "bug"],
  ["feature", "feature"],
  ["enhancement", "feature"],
  ["chore", "chore"],
  ["epic", "project"],
]);

/** From the first of these types or labels that names a kind. */
export function kindIn(words: string[]): Kind {
  return words.flatMap((word) => KINDS.get(word.toLowerCase()) ?? [])[0] ?? "task";
}

/** The most urgent that these words name. */
export function priorityIn(words: string[]): number {
  const named = words.flatMap((word) => {
    try {
      return parsePriority(word);
    } catch {
      return [];
    }
  });
  return named.length > 0 ? Math.min(...named) : DEFAULT_PRIORITY;
}
