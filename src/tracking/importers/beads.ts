import { deferredUntil } from "../../model/deferral.ts";
import { isFinished } from "../../model/task.ts";
import { type BeadsIssue, childrenIn, withLinks } from "./beads-links.ts";
import { FOR_A_PERSON, type Item, nameOf, newItem, type Reader } from "./item.ts";
import { rowsOf } from "./json.ts";
import { plainWord } from "./plain.ts";
import { ForeignRecord, timeOf } from "./record.ts";
import type { Remarks } from "./remarks.ts";

const TEXTS = { description: "", design: "Design", acceptance_criteria: "Acceptance Criteria", notes: "Notes" };

/** Beads keeps these beside its issues, and `bd ready` offers none of them. */
const RECORD_TYPE = /^(message|agent|role|rig|event|convoy|merge-request|molecule|slot|queue)$/;
const RECORD_FLAGS = { is_template: "template", pinned: "pinned", ephemeral: "ephemeral", wisp: "ephemeral" };

/** Reads Beads' `issues.jsonl`. */
export const readBeads: Reader = (files, { remarks }) => {
  const issues = new Map<string, BeadsIssue>();
  for (const file of files) {
    for (const { fields, where } of rowsOf(file)) {
      if ("_schema" in fields || (fields._type ?? "issue") !== "issue") {
        remarks.add("Skipped, as it is not an issue", where);
        continue;
      }
      const issue = readIssue(new ForeignRecord(fields, where, remarks));
      const { key, updatedAt = 0 } = issue.item;
      const earlier = issues.get(key)?.item;
      // A git merge leaves both versions of a line.
      if (earlier) remarks.add("An issue is on several lines; the one updated last is taken", key);
      if (!earlier || updatedAt >= (earlier.updatedAt ?? 0)) issues.set(key, issue);
    }
  }
  const children = childrenIn(issues);
  const live: Item[] = [];
  for (const issue of issues.values()) {
    if (issue.deleted) remarks.add("Skipped, as it was deleted in Beads", issue.item.key);
    else live.push(heldBack(issue, withLinks(issue, { issues, children }, remarks), remarks));
  }
  return live;
};

function readIssue(record: ForeignRecord): BeadsIssue {
  const id = record.required("id");
  const base = { key: id.toLowerCase(), name: { id }, where: record.where };
  record.name = id;
  const updatedAt = record.time("updated_at");
  if (record.word("status")?.toLowerCase() === "tombstone") {
    return { item: newItem({ ...base, title: id, updatedAt }), deleted: true, links: [] };
  }

  const links = record.records("dependencies").map((link) => ({
    type: plainWord(link.text("type") ?? link.text("dependency_type") ?? "blocks").toLowerCase(),
    to: link.text("depends_on_id") ?? link.required("id"),
    isAny: /any-children/.test(JSON.stringify(link.take("metadata") ?? "")),
  }));
  const nature = natureOf(record);
  const deferral = record.peek("defer_until");
  const item = newItem({
    ...base,
    title: record.required("title"),
    description: record.sections(TEXTS),
    status: record.status(),
    kind: nature === undefined ? record.kind("issue_type") : "task",
    priority: record.priority(),
    labels: record.list("labels"),
    assignee: record.text("assignee") ?? null,
    resolution: record.text("close_reason") ?? null,
    createdAt: record.time("created_at"),
    updatedAt,
    notes: record.records("comments").map((comment) => ({
      text: comment.text("text") ?? comment.text("body") ?? "",
      author: comment.text("author"),
      at: comment.time("created_at"),
    })),
    fields: record.rest(),
  });
  return { item, deleted: false, links, nature, deferredUntil: deferral === undefined ? undefined : timeOf(deferral) };
}

/** What the record is, if it is not work. */
function natureOf(record: ForeignRecord): string | undefined {
  const type = record.word("issue_type")?.toLowerCase() ?? "";
  if (type === "gate" || record.peek("await_type")) return "gate";
  const flagged = Object.entries(RECORD_FLAGS).find(([key]) => record.flag(key))?.[1];
  if (flagged ?? record.word("status")?.toLowerCase() === "pinned") return flagged ?? "pinned";
  return RECORD_TYPE.test(type) ? type : undefined;
}

function heldBack({ nature, deferredUntil: until }: BeadsIssue, item: Item, remarks: Remarks): Item {
  if (isFinished(item.status)) return item;
  const name = nameOf(item);
  if (nature === "gate") {
    remarks.add("A gate is for a person, and holds what waits for it", name);
    return { ...item, ...FOR_A_PERSON };
  }
  if (nature !== undefined) {
    remarks.add(`Not work (${nature}), so kept as a draft that no agent is given`, name);
    return { ...item, kind: "draft", status: "open", assignee: null };
  }
  const isWaiting = item.status === "open" || item.fields["original status"] === "deferred";
  if (until === undefined || until <= Date.now() || !isWaiting) return item;
  remarks.add("Deferred, so blocked until its date", name);
  return { ...item, status: "blocked", resolution: deferredUntil(until) };
}
