import { randomId } from "../../model/ids.ts";
import type { NewTask } from "../../model/requests.ts";
import type { Task, TaskContent } from "../../model/task.ts";
import { parseKind, parsePriority } from "../../model/vocabulary.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { fileRecord } from "../../platform/store/file-index.ts";
import { emptyContent } from "../../platform/store/read-task-file.ts";
import { recordEvent } from "../../platform/store/state.ts";
import { renderTaskFile, tidyContent } from "../../platform/store/write-task-file.ts";
import { findTask } from "./freshness.ts";
import { checkLinks } from "./link-rules.ts";
import { withOwnCheck } from "./own-check.ts";
import { taskOf } from "./read.ts";
import { reopenProjectsFrom } from "./status-change.ts";

export function addTask(workspace: Workspace, task: NewTask & Partial<Pick<TaskContent, "source" | "fields">>): Task {
  const { db, folder } = workspace;
  const actor = workspace.actor();
  folder.noticeChanges();
  const blank = emptyContent(task.title, Date.now());
  const { verify, changesTests, ...given } = task;
  const fields = withOwnCheck(given.fields ?? {}, { verify, changesTests });
  const content = tidyContent({ ...blank, ...checkedContent(workspace, given), fields });
  const text = renderTaskFile(content);

  return db.transaction(() => {
    let id = randomId("t");
    while (fileRecord(db, id)) id = randomId("t");
    // Nothing waits for a new task except its parent, so without one it can close no cycle.
    if (content.parent !== null) checkLinks(workspace, id, blank, content);
    folder.write(id, text, content);
    recordEvent(db, { task: id, at: content.createdAt, actor, event: "create", to: "open" });
    reopenProjectsFrom(workspace, content.parent);
    return taskOf(workspace, id);
  });
}

/** What a caller gave, with values checked, references made whole, and absent keys left out. */
export function checkedContent(workspace: Workspace, given: Partial<TaskContent>): Partial<TaskContent> {
  const { kind, priority, parent, dependsOn } = given;
  const checked: Partial<TaskContent> = {
    ...given,
    kind: kind === undefined ? kind : parseKind(kind),
    priority: priority === undefined ? priority : parsePriority(priority),
    parent: typeof parent === "string" ? findTask(workspace, parent) : parent,
    dependsOn: dependsOn?.map((blocker) => findTask(workspace, blocker)),
  };
  return Object.fromEntries(Object.entries(checked).filter(([, value]) => value !== undefined));
}
