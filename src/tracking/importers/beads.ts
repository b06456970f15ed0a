import { type Item, newItem, type Reader } from "./item.ts";
import { rowsOf } from "./json.ts";
import { ForeignRecord } from "./record.ts";
import type { Remarks } from "./remarks.ts";

interface BeadsIssue {
  item: Item;
  deleted: boolean;
  links: { type: string; to: string }[];
}

const TEXTS = { description: "", design: "Design", acceptance_criteria: "Acceptance Criteria", notes: "Notes" };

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
  const live: Item[] = [];
  for (const issue of issues.values()) {
    if (issue.deleted) remarks.add("Skipped, as it was deleted in Beads", issue.item.key);
    else live.push(withLinks(issue, issues, remarks));
  }
  return live;
};

function readIssue(record: ForeignRecord): BeadsIssue {
  const id = record.required("id");
  const base = { key: id.toLowerCase(), name: { id }, where: record.where };
  record.name = id;
  const updatedAt = record.time("updated_at");
  if (record.peek("status")?.toLowerCase() === "tombstone") {
    return { item: newItem({ ...base, title: id, updatedAt }), deleted: true, links: [] };
  }

  const links = record.records("dependencies").map((link) => ({
    type: (link.text("type") ?? link.text("dependency_type") ?? "blocks").toLowerCase(),
    to: link.text("depends_on_id") ?? link.required("id"),
  }));
  const item = newItem({
    ...base,
    title: record.required("title"),
    description: record.sections(TEXTS),
    status: record.status(),
    kind: record.kind("issue_type"),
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
  return { item, deleted: false, links };
}

/** Only blocking links and one parent decide what is ready. The other links are kept as information. */
function withLinks({ item, links }: BeadsIssue, issues: Map<string, BeadsIssue>, remarks: Remarks): Item {
  const parents: string[] = [];
  const information: BeadsIssue["links"] = [];
  for (const link of links) {
    const key = link.to.toLowerCase();
    if (issues.get(key)?.deleted)
      remarks.add("Links dropped because their target was deleted", `${item.name.id} → ${link.to}`);
    else if (link.type === "blocks") item.dependsOn.push(key);
    else if (link.type === "parent-child") parents.push(key);
    else {
      information.push(link);
      remarks.add(`A "${link.type}" link holds nothing up here, and is kept as information`, item.name.id ?? "");
    }
  }
  const present = parents.filter((key) => issues.has(key));
  item.parent = present.find((key) => item.key.startsWith(`${key}.`)) ?? present[0] ?? parents[0] ?? null;
  item.furtherParents = parents.filter((key) => key !== item.parent);
  information.push(...item.furtherParents.map((to) => ({ type: "parent-child", to })));
  if (information.length > 0) item.fields.links = information;
  return item;
}
