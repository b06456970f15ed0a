import { groupBy } from "../../model/group-by.ts";
import { guessStatus } from "../../model/status-words.ts";
import { isFinished, type Status } from "../../model/task.ts";
import { csvRowsOf, issueRows } from "./csv.ts";
import { type Item, idFromTitle, newGroup, newItem, type Reader } from "./item.ts";
import { nameKey } from "./plain.ts";
import type { ForeignRecord } from "./record.ts";
import type { Remarks } from "./remarks.ts";

/** By Linear's own numbers, from 0. */
const PRIORITIES = [2, 0, 1, 2, 3];
const BOOKKEEPING = /^(project id|project milestone id|uuid|time in status.*|cycle (start|end))$/i;

/** Reads Linear's CSV export. Each of its projects holds the issues that have no parent. */
export const readLinear: Reader = (files, { remarks }) => {
  const rows = files.flatMap((file) => csvRowsOf(file, "Title"));
  const issues = issueRows(rows, "ID", remarks).map((record) => readIssue(record, remarks));
  const members = issues.flatMap(({ item, project }) => (project && item.parent === null ? [{ item, project }] : []));
  const projects = [...groupBy(members, ({ project }) => nameKey(project)).values()].map((held) => {
    const title = commonest(held.map(({ project }) => project));
    const group = newGroup(title, { title, where: held[0]?.item.where ?? "" });
    for (const { item } of held) item.parent = group.key;
    return group;
  });
  return [...projects, ...issues.map(({ item }) => item)];
};

function commonest(spellings: string[]): string {
  return [...groupBy(spellings, (spelling) => spelling)].sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? "";
}

function readIssue(record: ForeignRecord, remarks: Remarks): { item: Item; project: string | undefined } {
  const title = record.required("Title");
  const id = record.id("ID") ?? idFromTitle(title);
  record.name = id;
  const project = record.text("Project");
  const isUnaccepted = /^triage$/i.test(record.word("Status") ?? "");
  if (isUnaccepted) remarks.add("In triage, so a draft until you promote it", id);
  const labels = record.names("Labels");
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
    parent: record.id("Parent issue")?.toLowerCase() ?? null,
    dependsOn: record.names("Blocked by").map((other) => other.toLowerCase()),
    createdAt: record.time("Created"),
    updatedAt: record.time("Updated"),
    fields: Object.fromEntries(Object.entries(record.rest()).filter(([key]) => !BOOKKEEPING.test(key))),
  });
  return { item, project };
}

/** A team names its own statuses, but the dates say which of them are the end. */
function statusOf(record: ForeignRecord, remarks: Remarks): Status {
  const has = (column: string) => record.peek(column) !== undefined;
  if (/^(backlog|triage)$/i.test(record.word("Status") ?? "")) record.take("Status");
  const status = record.status("Status", (word) => {
    if (has("Canceled") || has("Completed")) return has("Canceled") ? "cancelled" : "done";
    return guessStatus(word) ?? (has("Started") ? "in_progress" : undefined);
  });
  if (isFinished(status) || !has("Archived")) return status;
  remarks.add("Archived or deleted before it was finished, so cancelled", record.name);
  return "cancelled";
}

function priorityOf(record: ForeignRecord): number {
  const word = record.word("Priority")?.replace(/^no priority$/i, "0");
  const priority = PRIORITIES[Number(word)];
  if (priority !== undefined) record.take("Priority");
  return priority ?? record.priority();
}
