import { groupBy } from "../../model/group-by.ts";
import { isFinished } from "../../model/task.ts";
import { type Item, nameOf } from "./item.ts";
import type { Remarks } from "./remarks.ts";

export interface BeadsIssue {
  item: Item;
  deleted: boolean;
  /** `isAny`: one child of the target is enough. */
  links: { type: string; to: string; isAny: boolean }[];
  /** What it is, if it is not work: `gate`, `message`, `template` and so on. */
  nature?: string | undefined;
  deferredUntil?: number | undefined;
}

interface Backlog {
  issues: Map<string, BeadsIssue>;
  children: Map<string, BeadsIssue[]>;
}

/** By these words in its reason, Beads takes a closed issue to have failed. */
const FAILURE = /failed|rejected|won'?t ?fix|cancell?ed|abandoned|blocked|error|timeout|aborted/i;

export function childrenIn(issues: Backlog["issues"]): Backlog["children"] {
  const pairs = [...issues.values()].flatMap((child) =>
    child.links.filter(({ type }) => type === "parent-child").map(({ to }) => ({ child, parent: to.toLowerCase() })),
  );
  return new Map(
    Array.from(
      groupBy(pairs, ({ parent }) => parent),
      ([key, all]) => [key, all.map(({ child }) => child)],
    ),
  );
}

/** The links that hold an issue back, and one parent, decide what is ready. The others are kept as information. */
export function withLinks(issue: BeadsIssue, backlog: Backlog, remarks: Remarks): Item {
  const { item, links } = issue;
  const { issues } = backlog;
  const parents: string[] = [];
  const information: { type: string; to: string }[] = [];
  for (const { type, to, isAny } of links) {
    const key = to.toLowerCase();
    const target = issues.get(key);
    if (target?.deleted) remarks.add("Links dropped because their target was deleted", `${item.name.id} → ${to}`);
    else if (type === "blocks") item.dependsOn.push(key);
    else if (type === "waits-for") item.dependsOn.push(...awaitedUnder(key, isAny, issue, backlog));
    else if (type === "conditional-blocks") holdForFailure(item, to, target?.item, remarks);
    else if (type === "parent-child" && !wouldHoldUp(issue, target)) parents.push(key);
    else {
      information.push({ type, to });
      remarks.add(`A "${type}" link holds nothing up here, and is kept as information`, nameOf(item));
    }
  }
  const present = parents.filter((key) => issues.has(key));
  item.parent = present.find((key) => item.key.startsWith(`${key}.`)) ?? present[0] ?? parents[0] ?? null;
  item.furtherParents = parents.filter((key) => key !== item.parent);
  information.push(...item.furtherParents.map((to) => ({ type: "parent-child", to })));
  if (information.length > 0) item.fields.links = information;
  return item;
}

function isRecord({ nature }: BeadsIssue): boolean {
  return nature !== undefined && nature !== "gate";
}

/** A record that stays open for good would keep its parent open, and as a draft it would hold its children. */
function wouldHoldUp(child: BeadsIssue, parent: BeadsIssue | undefined): boolean {
  if (!parent || isFinished(child.item.status) || isFinished(parent.item.status)) return false;

  return isRecord(child) !== isRecord(parent) && parent.nature !== "template";
}

/** The children of `key`, or that issue itself while it has yet to make any. */
function awaitedUnder(key: string, isAny: boolean, waiter: BeadsIssue, { children }: Backlog): string[] {
  const awaited = (children.get(key) ?? [])
    .filter((child) => child !== waiter && !child.deleted && !isRecord(child))
    .map(({ item }) => item);
  if (isAny && awaited.some(({ status }) => isFinished(status))) return [];
  return awaited.length > 0 ? awaited.map(({ key }) => key) : [key];
}

/** Such an issue is a fallback. Here a task that waits is released by success, so it is blocked as well. */
function holdForFailure(item: Item, name: string, target: Item | undefined, remarks: Remarks): void {
  const isOver = target !== undefined && isFinished(target.status);
  if (isFinished(item.status) || (isOver && FAILURE.test(target.resolution ?? ""))) return;
  item.status = isOver ? "cancelled" : "blocked";
  item.resolution = `It is needed only if ${name} fails${isOver ? ", which did not happen." : ". If that happens, reopen it."}`;
  remarks.add(`Needed only if another issue fails, so ${item.status}`, nameOf(item));
}
