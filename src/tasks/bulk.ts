import type { TaskContent } from "../model/task.ts";
import { fileRecord, indexedContent, indexFile, lastText } from "../store/file-index.ts";
import { readTaskFile } from "../store/read-task-file.ts";
import { type NewEvent, recordEvent, type TaskState, writeData, writeState } from "../store/state.ts";
import { editTaskFile, renderTaskFile, tidyContent } from "../store/write-task-file.ts";
import type { Workspace } from "./workspace.ts";

/** A task to create or bring up to date. Whatever is absent stays as it is. */
export interface TaskWrite {
  id: string;
  content?: TaskContent;
  state?: TaskState;
  /** An event whose `uid` the task has already is skipped, so give notes one that is stable. */
  events?: Omit<NewEvent, "task">[];
  data?: Record<string, string>;
}

export interface BulkProgress {
  phase: "indexing" | "writing";
  count: number;
}

/**
 * Stores many tasks, all or none even if the process is killed: they are committed to the database first,
 * and their files follow. `plan` runs under the write lock on an index that is up to date, and answers for the links.
 */
export function writeTasks(
  workspace: Workspace,
  plan: () => Iterable<TaskWrite>,
  onProgress?: (progress: BulkProgress) => void,
): void {
  const { db, folder } = workspace;
  db.transaction(() => {
    folder.noticeEdits("all");
    let count = 0;
    for (const write of plan()) {
      storeTask(workspace, write);
      if (++count % 1000 === 0) onProgress?.({ phase: "indexing", count });
    }
  });
  folder.writePending((count) => onProgress?.({ phase: "writing", count }));
}

function storeTask(workspace: Workspace, { id, content, state, events = [], data = {} }: TaskWrite): void {
  const { db } = workspace;
  if (content) storeContent(workspace, id, tidyContent(content));
  for (const event of events) recordEvent(db, { ...event, task: id });
  if (state) writeState(db, id, state);
  writeData(db, id, data);
}

function storeContent({ db, folder, warn }: Workspace, id: string, content: TaskContent): void {
  const path = folder.pathOf(id);
  const file = fileRecord(db, id);
  if (file?.health === "broken") {
    warn(`${id} is left as it is until its file is fixed. ${file.problem}`);
    return;
  }
  const known = file ? lastText(db, id) : "";
  const before = known && readTaskFile(known, path, indexedContent(db, id)?.createdAt ?? content.createdAt);
  const text = before ? editTaskFile(known, path, before, content) : renderTaskFile(content);
  if (text !== known || file?.health === "missing") {
    indexFile(db, { id, path, stamp: "", health: "unwritten", problem: null }, text, content);
  }
}
