import { CoppiceError } from "../../model/errors.ts";
import type { ListOptions } from "../../model/requests.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { hasMatch, idsContaining } from "../../platform/store/search-index.ts";
import type { TaskFilter } from "../../platform/store/task-lists.ts";
import { noticeAll } from "./freshness.ts";
import { filterFor } from "./read.ts";

/** Selects the tasks whose title, description, labels or notes have all these words, best first. Finished ones too. */
export function searchFilter(workspace: Workspace, text: string, options: ListOptions): TaskFilter {
  if (text.trim() === "") throw new CoppiceError("invalid_input", "Give some words to search for.");
  noticeAll(workspace);
  // Finished tasks are many and seldom edited, so their files are checked only before saying that nothing matches.
  if (!hasMatch(workspace.db, text)) noticeAll(workspace, "all");
  return withWords(workspace, filterFor(workspace, options), text);
}

/** The insides of words are searched only if no word starts so, or "art" would find every "start". */
export function withWords({ db }: Workspace, filter: TaskFilter, text: string): TaskFilter {
  if (hasMatch(db, text)) return { ...filter, text };
  const allowed = filter.ids && new Set(filter.ids);
  return { ...filter, ids: idsContaining(db, text).filter((id) => allowed?.has(id) ?? true) };
}
