import type { Kind, Status } from "../../model/task.ts";
import { foldWord } from "../../model/vocabulary.ts";
import { type Item, type ItemNote, idFromTitle, newItem, type Reader } from "./item.ts";
import { type Fields, isFields, rowsOf } from "./json.ts";
import { plainWord } from "./plain.ts";
import { ForeignRecord } from "./record.ts";
import type { Remarks } from "./remarks.ts";

const KINDS_BY_LABEL: Record<string, Kind> = { bug: "bug", enhancement: "feature", feature: "feature", chore: "chore" };
const INSIDERS = ["owner", "member", "collaborator"];
const UNCHECKED = "GitHub's list does not say who may write to the repository, so read these before an agent does";

/** Reads what `gh issue list --json` prints, with whichever fields were asked for, and the REST API's form of it. */
export const readGitHub: Reader = (files, { remarks }) =>
  files.flatMap((file) => {
    const items: Item[] = [];
    for (const { fields, where } of rowsOf(file)) {
      const isPull = "pull_request" in fields || "headRefName" in fields || /\/pull\/\d+$/.test(`${fields.url}`);
      if (isPull) remarks.add("Skipped, as it is a pull request", `${fields.number ?? where}`);
      else items.push(readIssue(new ForeignRecord(fields, where, remarks), remarks));
      const missing = ["state", "body"].filter((key) => !Object.keys(fields).some((each) => foldWord(each) === key));
      for (const key of missing)
        remarks.add(
          `The list has no ${key}, so ${key === "body" ? "tasks have only a title" : "every issue is open"}. Add ${key} to gh's --json`,
          file.name,
        );
    }
    return items;
  });

function readIssue(record: ForeignRecord, remarks: Remarks): Item {
  const title = record.required("title");
  const url = record.peek("html_url") ?? record.peek("url");
  const id = record.id("number") ?? /\/issues\/(\d+)$/.exec(url ?? "")?.[1] ?? idFromTitle(title);
  record.name = id;
  const labels = namesIn(record.take("labels")).map(plainWord);
  const [author] = namesIn(record.take("author") ?? record.take("user"));
  const [type = ""] = namesIn(record.take("issueType") ?? record.take("type"));
  const kind = [type, ...labels].map(foldWord).find((word) => Object.hasOwn(KINDS_BY_LABEL, word));
  const status = statusOf(record);
  const isWithheld = status === "open" && isByOutsider(record);
  if (isWithheld) remarks.add("Written by someone without write access, so a draft until you promote it", id);
  else if (status === "open" && record.peek("authorAssociation") === undefined) remarks.add(UNCHECKED, id);

  // A link may lead to another repository, whose numbers are not these.
  const keysOf = (key: string) =>
    nodesIn(record.take(key)).map((other) =>
      url && typeof other.url === "string" && repositoryOf(other.url) !== repositoryOf(url)
        ? other.url
        : `${other.number}`,
    );
  const milestone = namesIn(record.take("milestone"))[0];
  return newItem({
    key: id,
    where: record.where,
    title,
    description: record.text("body") ?? "",
    status,
    kind: isWithheld ? "draft" : (KINDS_BY_LABEL[kind ?? ""] ?? "task"),
    labels,
    assignee: namesIn(record.take("assignees")).join(", ") || null,
    parent: keysOf("parent")[0] ?? null,
    dependsOn: keysOf("blockedBy"),
    createdAt: record.time("createdAt"),
    updatedAt: record.time("updatedAt"),
    notes: nodesIn(record.take("comments")).flatMap((comment) =>
      noteOf(new ForeignRecord(comment, record.where, remarks), id, remarks),
    ),
    fields: Object.fromEntries(Object.entries({ url, author, milestone }).filter(([, value]) => value !== undefined)),
  });
}

function statusOf(record: ForeignRecord): Status {
  const isClosed = record.flag("closed") || record.peek("closedAt") !== undefined;
  const status = record.peek("state") === undefined ? (isClosed ? "done" : "open") : record.status("state");
  return status === "done" && /^(notplanned|duplicate)$/.test(foldWord(record.word("stateReason") ?? ""))
    ? "cancelled"
    : status;
}

function isByOutsider(record: ForeignRecord): boolean {
  return !INSIDERS.includes(record.word("authorAssociation")?.toLowerCase() ?? "owner");
}

/** Notes reach the agent, and anyone can comment on a public issue. */
function noteOf(comment: ForeignRecord, issue: string, remarks: Remarks): ItemNote[] {
  if (!isByOutsider(comment))
    return [
      { text: comment.text("body") ?? "", author: namesIn(comment.take("author"))[0], at: comment.time("createdAt") },
    ];
  remarks.add("Comments by people without write access are left out", issue);
  return [];
}

function repositoryOf(url: string): string {
  return url.replace(/\/issues\/\d+$/, "");
}

/** One object, a list of them, or a connection's `nodes`. */
function nodesIn(value: unknown): Fields[] {
  return [isFields(value) && "nodes" in value ? value.nodes : value].flat().filter(isFields);
}

/** Of labels, people or a milestone, be they objects or already made plain with `--jq`. */
function namesIn(value: unknown): string[] {
  const nameOf = (each: unknown) => (isFields(each) ? (each.login ?? each.name ?? each.title) : each);
  return [value]
    .flat()
    .map(nameOf)
    .filter((name) => typeof name === "string");
}
