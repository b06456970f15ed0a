import { isFinished, type Status } from "../../../model/task.ts";
import { type Item, idFromTitle, newGroup, newItem, type SourceFile } from "../item.ts";
import { plain } from "../plain.ts";
import type { Remarks } from "../remarks.ts";
import { type ChecklistEntry, hasTasks } from "./entry.ts";
import { BARE_NUMBER_NAME, numberIn, PART_NAME, splitTitle, TASK_NAME, takeLabels } from "./labels.ts";
import { isMarkedDone, isTick, markReader } from "./marks.ts";
import { PlanText } from "./plan-text.ts";

/** A section or a task of the plan, with what rules need to know about it. */
export interface ChecklistStep {
  item: Item;
  entry: ChecklistEntry;
  /** As rules write it, in lower case: `3` for "Phase 3", `4.2`, `t012`. */
  number: string | undefined;
  /** Marked `[P]`. */
  parallel: boolean;
  /** Marked `[ ]*`, or no more than the sum of such tasks. */
  optional: boolean;
  parent: ChecklistStep | undefined;
  children: ChecklistStep[];
}

type Made = Pick<ChecklistStep, "item" | "number" | "parallel">;

/** Such as `7c.1` or `AUTH-3`. It may be the sentence's first word, so it stays in the title. */
const LOOSE_ID = /^(?:\d+[a-z]|[A-Z]\d*)(?:\.\d+)+(?=\s)|^[A-Z]{2,}-\d+(?=:)/;
/** With nothing to set it off, this may be a version, an amount or an address. */
const BARE_NUMBER = /^\d+(?:\.\d+)+[a-z]?(?=\s+[^\s[])/i;
const SECTION_NUMBER =
  /^[^\p{L}\p{N}]*(?:(?:phase|section|step|stage|part|milestone|task)\s+([a-z]\b|\d+[a-z]?(?:\.\d+)*)|(\d+[a-z]?(?:\.\d+)*)(?=[.):\s]))/iu;
/** A numbered step is often a name in bold and then a paragraph. */
const BOLD_LEAD = /^\*\*([^*\n]+?):?\*\*(?:：|(?::|\s+[-–—]|(?<=[:.]\*\*))\s)\s*(?=\S)/;

/** Every step in the file's order, the whole plan first. */
export function stepsOf(plan: ChecklistEntry, file: SourceFile, remarks: Remarks): ChecklistStep[] {
  const steps: ChecklistStep[] = [];
  const text = new PlanText(file.text);
  const statusOfMark = markReader(plain(file.text));
  const taken = new Map<string, number>();
  const unique = (name: string) => {
    const count = (taken.get(name) ?? 0) + 1;
    taken.set(name, count);
    return count === 1 ? name : `${name}~${count}`;
  };
  const statusOf = (entry: ChecklistEntry, name: string): Status => {
    const { mark = "", form } = entry;
    if (mark === "" && (form === "heading" || entry.mark === undefined)) return isMarkedDone(entry) ? "done" : "open";
    const status = statusOfMark(mark);
    if (mark && !isTick(mark) && mark !== "P") remarks.add(`The mark [${mark}] was read as ${status}`, name);
    return status;
  };

  const visit = (entry: ChecklistEntry, parent?: ChecklistStep, amongNumbered = false): ChecklistStep => {
    const where = `${file.name}:${entry.line}`;
    const made = entry.isTask
      ? task(entry, where, unique, amongNumbered || continuesNumberOf(parent, entry))
      : section(entry, where, parent, unique);
    const step: ChecklistStep = { ...made, entry, parent, optional: false, children: [] };
    const { item } = step;
    if (entry.isTask) item.status = statusOf(entry, made.number === undefined ? where : (item.name.id ?? where));
    if (entry.isTask && entry.text === "") remarks.add("A checkbox has no text", where);
    item.parent = parent?.item.key ?? null;
    steps.push(step);
    const numbered = isNumbered(entry.children);
    step.children = entry.children.filter(hasTasks).map((child) => visit(child, step, numbered));
    item.description = [item.description, text.take(entry, parent ? entry.line : 1)].filter(Boolean).join("\n\n");
    if (step.children.length > 0 && item.description === "") item.kind = "project";
    const isOptionalSum = item.kind === "project" && step.children.every(({ optional }) => optional);
    step.optional = parent !== undefined && !isFinished(item.status) && (entry.isOptional || isOptionalSum);
    return step;
  };
  visit(plan);
  return steps;
}

/** Whether most of these tasks have an id. One that stands alone must be the first of a series. */
function isNumbered(entries: ChecklistEntry[]): boolean {
  const tasks = entries.filter(({ isTask }) => isTask);
  const ids = tasks.flatMap(({ text }) => takeLabels(text).id ?? []);
  return ids.length * 2 > tasks.length && (ids.length > 1 || ids.some((id) => id.endsWith(".1")));
}

function continuesNumberOf(parent: ChecklistStep | undefined, { text }: ChecklistEntry): boolean {
  return parent?.number !== undefined && text.startsWith(`${parent.number}.`);
}

function section(
  entry: ChecklistEntry,
  where: string,
  parent: ChecklistStep | undefined,
  unique: (name: string) => string,
): Made {
  const number = parent && numberIn(entry.text, SECTION_NUMBER);
  const { title, description } = splitTitle(entry.typed || "Untitled section");
  const above = parent?.parent ? `${parent.item.name.group ?? parent.item.name.id}/` : "";
  const group = unique(parent ? above + (number ?? title) : "plan");
  return { item: newGroup(group, { title, description, where }), number, parallel: /\[P\]/i.test(entry.text) };
}

function task(entry: ChecklistEntry, where: string, unique: (name: string) => string, numbered: boolean): Made {
  const { text, typed, form, mark } = entry;
  const { id, tags, rest } = takeLabels(typed);
  const wording = (!numbered && BARE_NUMBER.test(text) ? typed : rest) || typed || "Untitled item";
  const lead = form === "item" && mark === undefined ? BOLD_LEAD.exec(wording)?.[1] : undefined;
  const { title, description } = lead ? { title: splitTitle(lead).title, description: wording } : splitTitle(wording);
  const names = form === "heading" ? [TASK_NAME, PART_NAME, BARE_NUMBER_NAME] : [];
  const number = id ?? LOOSE_ID.exec(plain(rest))?.[0] ?? names.map((name) => numberIn(text, name)).find(Boolean);
  const key = unique(number ?? idFromTitle(title));
  const labels = tags.filter((tag) => tag.toUpperCase() !== "P");
  return {
    item: newItem({ key, name: { id: number ?? key }, title, description, where, labels }),
    number: number?.toLowerCase(),
    parallel: labels.length < tags.length || mark === "P" || /\s\[P\]$/.test(plain(title)),
  };
}
