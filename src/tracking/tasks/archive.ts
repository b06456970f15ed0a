import type { ArchiveOptions } from "../../model/requests.ts";
import { isoTime, type Task } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { eventsOf } from "../../platform/store/state.ts";
import { selectTasks } from "../../platform/store/task-lists.ts";
import { noticeAll } from "./freshness.ts";

/** Moves finished tasks' files to `archive/YYYY-MM/`, by the month in which each finished. Returns them as moved. */
export function archiveTasks(workspace: Workspace, { olderThanMs, dryRun }: ArchiveOptions = {}): Task[] {
  const { db, folder } = workspace;
  const archive = `${folder.path}/archive/`;
  return db.transaction(() => {
    noticeAll(workspace, "all");
    const moved = selectTasks(db, { statuses: ["done", "cancelled"] }).flatMap((task) => {
      const finishedAt = eventsOf(db, task.id).findLast(({ from }) => from !== null)?.at ?? Date.parse(task.updatedAt);
      const isRecent = olderThanMs !== undefined && finishedAt > Date.now() - olderThanMs;
      if (isRecent || task.file?.startsWith(archive)) return [];
      return { ...task, file: `${archive}${isoTime(finishedAt).slice(0, 7)}/${task.id}.md` };
    });
    if (!dryRun) folder.move(moved.map(({ id, file }) => ({ id, path: file })));
    return moved;
  });
}
