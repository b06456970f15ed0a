import { guessStatus } from "../../model/status-words.ts";
import { isFinished, type Status } from "../../model/task.ts";
import { foldCase } from "../../model/text.ts";
import { csvRowsOf, issueRows } from "./csv.ts";
import { type Item, idFromTitle, newGroup, newItem, type Reader } from "./item.ts";
import type { ForeignRecord } from "./record.ts";
import type { Remarks } from "./remarks.ts";

/** By Linear's own numbers, from 0. */
const PRIORITIES = [2, 0, 1, 2, 3];
const BOOKKEEPING = /^(project id|project milestone id|uuid|time in status.*|cycle (start|end))$/i;

/** Reads Linear's CSV export. Each of its projects holds the issues that have no parent. */
export const readLinear: Reader = (files, { remarks }) => {
  const rows = files.flatMap((file) => csvRowsOf(file, "Title"));
  const issues = issueRows(rows, "ID", remarks).map((record) => readIssue(record, remarks));
  const projects = new Map<string, Item>();
  for (const { item, project } of issues) {
    if (project === undefined || item.parent !== null) continue;
    const group = projects.get(foldCase(project)) ?? newGroup(project, { title: project, where: item.where });
    projects.set(foldCase(project), group);
    item.parent = group.key;
  }
  return [...projects.values(), ...issues.map(({ item }) => item)];
};

function readIssue(record: ForeignRecord, remarks: Remarks): { item: Item; project: string | undefined } {
  const title = record.required("Title");
  const id = record.text("ID") ?? idFromTitle(title);
  record.name = id;
  const project = record.text("Project");
  const isUnaccepted = /^triage$/i.test(record.peek("Status") ?? "");
  if (isUnaccepted) remarks.add("In triage, so a draft until you promote it", id);
  const labels = record.list("Labels");
  const item = newItem({
    key: id.toLowerCase(),
    name: { id },
    where: record.where,
    title,
    description: record.text("Description") ?? "",
    status: statusOf(record, remarks),
    kind: isUnaccepted ? "draft" : labels.some((label) => /^bug$/i.test(label)) ? "bug" : "task",
    priority: priorityOf(record),
    labels,
    assignee: record.text("Assignee") ?? null,
    parent: record.text("Parent issue")?.toLowerCase() ?? null,
    dependsOn: record.list("Blocked by").map((other) => other.toLowerCase()),
    createdAt: record.time("Created"),
    updatedAt: record.time("Updated"),
    fields: Object.fromEntries(Object.entries(record.rest()).filter(([key]) => !BOOKKEEPING.test(key))),
  });
  return { item, project };
}

/** A team names its own statuses, but the dates say which of them are the end. */
function statusOf(record: ForeignRecord, remarks: Remarks): Status {
  const has = (column: string) => record.peek(column) !== undefined;
  if (/^(backlog|triage)$/i.test(record.peek("Status") ?? "")) record.take("Status");
  const status = record.status("Status", (word) => {
    if (has("Canceled") || has("Completed")) return has("Canceled") ? "cancelled" : "done";
    return guessStatus(word) ?? (has("Started") ? "in_progress" : undefined);
  });
  if (isFinished(status) || !has("Archived")) return status;
  remarks.add("Archived or deleted before it was finished, so cancelled", record.name);
  return "cancelled";
}

function priorityOf(record: ForeignRecord): number {
  const word = record.peek("Priority")?.replace(/^no priority$/i, "0");
  const priority = PRIORITIES[Number(word)];
  if (priority !== undefined) record.take("Priority");
  return priority ?? record.priority();
}
