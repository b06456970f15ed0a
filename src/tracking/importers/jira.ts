import { guessStatus } from "../../model/status-words.ts";
import type { Kind, Status } from "../../model/task.ts";

import { csvRowsOf, idIn, issueRows } from "./csv.ts";
import { type Item, type ItemNote, idFromTitle, newItem, type Reader } from "./item.ts";
import { categoryOf, EPIC, englishColumn, NOT_DONE, PLAIN_TASK, SUMMARY } from "./jira-words.ts";
import { nameKey, plainWord } from "./plain.ts";
import { type ForeignRecord, timeOf } from "./record.ts";

const TEXTS = {
  Description: "",
  "Custom field (Acceptance Criteria)": "Acceptance Criteria",
  "Acceptance Criteria": "Acceptance Criteria",
  Environment: "Environment",
};
const PARENT_COLUMNS = [
  "Parent key",
  "Parent",
  "Parent id",
  "Custom field (Epic Link)",
  "Epic Link",
  "Custom field (Parent Link)",
];
/** The same in every row, or only of use to Jira. An export of all fields has hundreds of columns. */
const BOOKKEEPING =
  /^(project |σ |watchers|votes|last viewed|work ratio|status category|parent summary)| id$|\((rank|development|issue color|\[chart\].*)\)$/i;

interface JiraIssue {
  item: Item;
  /** What else a link may call it: its number in Jira's database, and an epic's name. */
  aliases: string[];
  blocks: string[];
}

/** Reads Jira's CSV export, of all fields or of some. */
export const readJira: Reader = (files, { remarks }) => {
  const rows = files.flatMap((file) => csvRowsOf(file, SUMMARY, englishColumn));
  const issues = issueRows(rows, "Issue key", remarks).map(readIssue);
  const byName = new Map(
    issues.flatMap(({ item, aliases }) => [...aliases, item.key].map((name) => [nameKey(name), item])),
  );
  const keyOf = (name: string) => byName.get(nameKey(name))?.key ?? name;
  for (const { item, blocks } of issues) {
    item.parent &&= keyOf(item.parent);
    item.dependsOn = item.dependsOn.map(keyOf);
    for (const name of blocks) byName.get(nameKey(name))?.dependsOn.push(item.key);
  }
  return issues.map(({ item }) => item);
};

function readIssue(record: ForeignRecord): JiraIssue {
  const title = record.required("Summary");
  const number = idIn(record, "Issue id");
  const id = record.id("Issue key") ?? number ?? idFromTitle(title);
  record.name = id;
  const kind = kindOf(record);
  const aliases = [
    number,
    record.text("Custom field (Epic Name)") ?? record.text("Epic Name"),
    kind === "project" ? title : undefined,
  ];
  const blocks = record.names("Outward issue link (Blocks)");
  const resolution = plainWord(record.text("Resolution") ?? "").replace(/^unresolved$/i, "") || null;
  const item = newItem({
    key: id.toLowerCase(),
    name: { id },
    where: record.where,
    title,
    description: record.sections(TEXTS),
    status: statusOf(record, resolution),
    resolution,
    kind,
    priority: record.priority(),
    // Each has a column of its own, and their order means nothing.
    labels: record.names("Labels").sort(),
    assignee: record.text("Assignee") ?? null,
    parent: PARENT_COLUMNS.map((column) => idIn(record, column)).find(Boolean) ?? null,
    dependsOn: record.names("Inward issue link (Blocks)"),
    createdAt: record.time("Created"),
    updatedAt: record.time("Updated"),
    notes: [record.take("Comment") ?? []].flat().map((comment) => noteOf(`${comment}`)),
    fields: Object.fromEntries(Object.entries(record.rest()).filter(([key]) => !BOOKKEEPING.test(key))),
  });
  return { item, aliases: aliases.filter((alias) => alias !== undefined), blocks };
}

function kindOf(record: ForeignRecord): Kind {
  const type = record.word("Issue Type") ?? "";
  const kind = EPIC.test(type) ? "project" : PLAIN_TASK.test(type) ? "task" : undefined;
  if (kind) record.take("Issue Type");
  return kind ?? record.kind("Issue Type");
}

/** Each project names its own statuses. Their category, or else a resolution, says whether the work is over. */
function statusOf(record: ForeignRecord, resolution: string | null): Status {
  const category = categoryOf(record.word("Status Category")) ?? categoryOf(record.word("Status"));
  const status = record.status("Status", (word) => {
    const guess = guessStatus(word);
    if (category === "done" || (!category && !guess && resolution))
      return guess === "cancelled" || /reject|declin/i.test(word) ? "cancelled" : "done";
    return guess === "blocked" || (guess === "review" && category !== "open") ? guess : category;
  });
  return status === "done" && NOT_DONE.test(resolution ?? "") ? "cancelled" : status;
}

/** "date;author;text" */
function noteOf(comment: string): ItemNote {
  const [, date = "", author, text] = /^([^;\n]+);([^;\n]*);(.*)$/s.exec(comment) ?? [];
  const at = timeOf(date.trim());
  return at === undefined || text === undefined
    ? { text: comment.trim() }
    : { text: text.trim(), author: author || undefined, at };
}
