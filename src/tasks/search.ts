import { CoppiceError } from "../model/errors.ts";
import type { Task } from "../model/task.ts";
import { selectTasks } from "../store/queries.ts";
import { searchIds } from "../store/search-index.ts";
import { noticeAll } from "./freshness.ts";
import { filterFor, type ListOptions } from "./read.ts";
import type { Workspace } from "./workspace.ts";

/** Tasks whose title, description, labels or notes have all these words, best first. Finished ones too. */
export function searchTasks(workspace: Workspace, text: string, options: ListOptions = {}): Task[] {
  if (text.trim() === "") throw new CoppiceError("invalid_input", "Give some words to search for.");
  const search = (scope: "unfinished" | "all"): Task[] => {
    noticeAll(workspace, scope);
    const { ids, ...filter } = filterFor(workspace, options);
    const allowed = ids && new Set(ids);
    const hits = searchIds(workspace.db, text).filter((id) => allowed?.has(id) ?? true);
    const tasks = new Map(selectTasks(workspace.db, { ...filter, ids: hits }).map((task) => [task.id, task]));
    return hits.flatMap((id) => tasks.get(id) ?? []).slice(0, options.limit);
  };
  // Finished tasks are many and seldom edited, so their files are checked only before saying that nothing matches.
  const found = search("unfinished");
  return found.length > 0 ? found : search("all");
}
