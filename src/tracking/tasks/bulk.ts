import type { TaskContent } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { fileRecord, indexedContent, indexFile, lastText } from "../../platform/store/file-index.ts";
import { readTaskFile } from "../../platform/store/read-task-file.ts";
import { indexingForSearchAfter } from "../../platform/store/search-index.ts";
import { type NewEvent, recordEvent, type TaskState, writeData, writeState } from "../../platform/store/state.ts";
import { editTaskFile, renderTaskFile, tidyContent } from "../../platform/store/write-task-file.ts";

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
  total: number;
}

export interface BulkOptions {
  /** Does all the work and then undoes it, so it meets every refusal that the real thing would. */
  dryRun?: boolean;
  onProgress?(progress: BulkProgress): void;
}

/**
 * Stores many tasks, all or none even if the process is killed: they are committed to the database first,
 * and their files follow. `work` calls `storeTask` under the write lock on an index that is up to date,
 * and answers for the links.
 */
export function writeInBulk<T>(workspace: Workspace, { dryRun, onProgress }: BulkOptions, work: () => T): T {
  const { db, folder } = workspace;
  // With the default 2 MB, a large transaction keeps spilling its index pages to disk and reading them back.
  db.exec("PRAGMA cache_size = -65536");
  const result = db.transaction(() => {
    folder.noticeEdits("all");
    if (dryRun) db.exec("SAVEPOINT dry_run");
    const outcome = indexingForSearchAfter(db, work);
    if (dryRun) db.exec("ROLLBACK TO dry_run");
    return outcome;
  });
  const total = db.value<number>("SELECT count(*) FROM files WHERE health = 'unwritten'") ?? 0;
  folder.writePending((count) => onProgress?.({ phase: "writing", count, total }));
  return result;
}

export function storeTask(workspace: Workspace, { id, content, state, events = [], data = {} }: TaskWrite): void {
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
