import { createHash } from "node:crypto";
import { LIMITS } from "../../../model/limits.ts";
import { type Item, newGroup, newItem, type SourceFile } from "../item.ts";
import type { Remarks } from "../remarks.ts";
import { type ChecklistEntry, hasTasks, type Prose } from "./outline.ts";

/** A section or a checkbox of the plan, with what rules need to know about it. */
export interface ChecklistStep {
  item: Item;
  entry: ChecklistEntry;
  /** As rules write it, in lower case: `3` for "Phase 3", `4.2`, `t012`. */
  number: string | undefined;
  /** Marked `[P]`. */
  parallel: boolean;
  parent: ChecklistStep | undefined;
  children: ChecklistStep[];
}

const ID = /^[*_`[]*(T-?\d+[a-z]?(?:\.\d+)*|\d+(?:\.\d+)+[a-z]?|\d+(?=[.)]))[.):]?[*_`\]]*[.:]?(?:\s+[-–—](?=\s))?\s+/i;
/** Such as `7c.1` or `AUTH-3`. It may be the sentence's first word, so it stays in the title. */
const LOOSE_ID = /^(?:\d+[a-z]|[A-Z]\d*)(?:\.\d+)+(?=\s)|^[A-Z]{2,}-\d+(?=:)/;
/** With nothing to set it off, this may be a version, an amount or an address. */
const BARE_NUMBER = /^\d+(?:\.\d+)+[a-z]?(?=\s+[^\s[])/i;
const TAG = /^[*`]*\[([\p{L}\p{N}][\p{L}\p{N} ,_/+-]{0,29})\](?![(:])[*`]*\s*/u;
const SECTION_NUMBER =
  /^[^\p{L}\p{N}]*(?:(?:phase|section|step|stage|part|milestone|task)\s+([a-z]\b|\d+[a-z]?(?:\.\d+)*)|(\d+[a-z]?(?:\.\d+)*)(?=[.):\s]))/iu;
/** A line such as `**Files**: …` under a checkbox is a detail, not the rest of a wrapped sentence. */
const DETAIL_LINE = /\n\s*(?=[*_]{1,2}\p{Lu}|\p{Lu}[\p{L} ]{0,24}:\s|[|<])|(?: {2}|\\)\n/u;

/** Every step in the file's order, the whole plan first. */
export function stepsOf(plan: ChecklistEntry, file: SourceFile, remarks: Remarks): ChecklistStep[] {
  const steps: ChecklistStep[] = [];
  const taken = new Map<string, number>();
  const unique = (name: string) => {
    const count = (taken.get(name) ?? 0) + 1;
    taken.set(name, count);
    return count === 1 ? name : `${name}~${count}`;
  };

  const visit = (entry: ChecklistEntry, parent?: ChecklistStep, amongNumbered = false): ChecklistStep => {
    const where = `${file.name}:${entry.line}`;
    const made =
      entry.mark === undefined
        ? section(entry, where, parent, unique)
        : checkbox(entry, where, unique, remarks, amongNumbered || continuesNumberOf(parent, entry));
    const step: ChecklistStep = { ...made, entry, parent, children: [] };
    const { item } = step;
    item.parent = parent?.item.key ?? null;
    item.description = [item.description, ...proseOf(entry, 2)].filter(Boolean).join("\n\n");
    steps.push(step);
    const numbered = isNumbered(entry.children);
    step.children = entry.children.filter(hasTasks).map((child) => visit(child, step, numbered));
    if (step.children.length > 0 && item.description === "") item.kind = "project";
    return step;
  };
  visit(plan);
  return steps;
}

/** Whether most of these checkboxes have an id. One that stands alone must be the first of a series. */
function isNumbered(entries: ChecklistEntry[]): boolean {
  const boxes = entries.filter(({ mark }) => mark !== undefined);
  const ids = boxes.flatMap(({ text }) => takeLabels(text).id ?? []);
  return ids.length * 2 > boxes.length && (ids.length > 1 || ids.some((id) => id.endsWith(".1")));
}

function continuesNumberOf(parent: ChecklistStep | undefined, { text }: ChecklistEntry): boolean {
  return parent?.number !== undefined && text.startsWith(`${parent.number}.`);
}

type Made = Pick<ChecklistStep, "item" | "number" | "parallel">;

function section(
  entry: ChecklistEntry,
  where: string,
  parent: ChecklistStep | undefined,
  unique: (name: string) => string,
): Made {
  const [, worded, bare] = (parent && SECTION_NUMBER.exec(entry.text)) || [];
  const number = (worded ?? bare)?.toLowerCase();
  const { title, description } = split(entry.text || "Untitled section");
  const above = parent?.parent ? `${parent.item.name.group ?? parent.item.name.id}/` : "";
  const group = unique(parent ? above + (number ?? title) : "plan");
  return { item: newGroup(group, { title, description, where }), number, parallel: /\[P\]/i.test(entry.text) };
}

function checkbox(
  entry: ChecklistEntry,
  where: string,
  unique: (name: string) => string,
  remarks: Remarks,
  numbered: boolean,
): Made {
  const { id, tags, rest } = takeLabels(entry.text);
  const wording = !numbered && BARE_NUMBER.test(entry.text) ? entry.text : rest;
  const { title, description } = split(wording || entry.text || "Untitled item");
  const number = id ?? LOOSE_ID.exec(rest)?.[0];
  const name = number ?? createHash("sha256").update(title.normalize()).digest("hex").slice(0, 8);
  const key = unique(name);
  const done = /^[x✓✔✅☑]/iu.test(entry.mark ?? "");
  if (entry.mark && !done) remarks.add(`The mark [${entry.mark}] was read as open`, number ?? where);
  if (entry.text === "") remarks.add("A checkbox has no text", where);

  const labels = tags.filter((tag) => tag.toUpperCase() !== "P");
  return {
    item: newItem({
      key,
      name: { id: number ?? key },
      title,
      description,
      where,
      labels,
      status: done ? "done" : "open",
    }),
    number: number?.toLowerCase(),
    parallel: labels.length < tags.length || /\s\[P\]$/.test(title),
  };
}

/** The id and the bracketed tags in front of a title, in either order. */
function takeLabels(text: string): { id: string | undefined; tags: string[]; rest: string } {
  let id: string | undefined;
  const tags: string[] = [];
  for (let rest = text; ; ) {
    const asId = id === undefined ? ID.exec(rest) : null;
    const [taken, value = ""] = asId ?? TAG.exec(rest) ?? [];
    if (taken === undefined) return { id, tags, rest };
    if (asId) id = value;
    else tags.push(value);
    // Emphasis that opened before the id and closes after the title must still open.
    const emphasis = /^\*\*(?!.*\*\*)/.test(taken) ? "**" : "";
    rest = emphasis + rest.slice(taken.length);
  }
}

/** An item is a paragraph, which may be longer than a title. Then the description holds all of it. */
function split(text: string): { title: string; description: string } {
  const end = DETAIL_LINE.exec(text);
  const title = text
    .slice(0, end?.index)
    .trim()
    .replace(/\s*\n\s*/g, " ");
  const characters = [...title];
  if (characters.length > LIMITS.titleCharacters)
    return { title: `${characters.slice(0, 120).join("")}…`, description: text };
  return { title, description: end ? text.slice(end.index + end[0].length).trim() : "" };
}

/** Its own prose, and the sections under it that hold no checkbox. */
function proseOf(entry: ChecklistEntry, depth: number): string[] {
  const notes = entry.children.filter((child) => !hasTasks(child));
  return [
    joined(entry.prose),
    ...notes.flatMap((note) => [`${"#".repeat(depth)} ${note.text}`, ...proseOf(note, depth + 1)]),
  ];
}

function joined(prose: Prose[]): string {
  const isBullet = (block?: Prose) => /^(?:[-*+]|\d+[.)])\s/.test(block?.text ?? "");
  return prose
    .map(
      (block, index) =>
        (index === 0 ? "" : isBullet(block) && isBullet(prose[index - 1]) ? "\n" : "\n\n") + block.text.trimEnd(),
    )
    .join("");
}
