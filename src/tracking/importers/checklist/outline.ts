import type { Heading, List, ListItem, Nodes, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { SourceFile } from "../item.ts";
import { refusal } from "../remarks.ts";
import { type ChecklistEntry, newEntry } from "./entry.ts";
import { hasId } from "./labels.ts";
import { withQuotesMasked } from "./quotes.ts";

/** `[1]` is a footnote, and `[x](…)` a link. Kiro puts a star after the box of an optional task. */
const BOX = /^\[[ \t\u00a0]*([^\p{N}\s\]]\uFE0F?|)[ \t]*\](?![(:[])(\\?\*(?=\s))?\s*/u;
/** Such a letter may as well be a tag, as in `[P]`. */
const LETTER = /^(?!x)\p{L}$/iu;
const CHECKBOX_LINE = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]*\[[ x]\]/im;
const FRONT_MATTER_OR_COMMENT = /(?<![\s\S])\s*---[ \t]*\n(?=[\w-]+:)[\s\S]*?\n---[ \t]*$|^[ \t]*<!--[\s\S]*?-->/gm;
const STEP_PARAGRAPH = /^[*_]*(?:step|task) \d[\w.]*[*_]*\s*[:.–—-]/i;

/** The file as a tree under an untitled entry, in which the checkboxes are the tasks. */
export function outlineOf(file: SourceFile): ChecklistEntry {
  // Slips that leave a line looking like a checkbox to people: no space after the dash, or a no-break one.
  const text = file.text.replace(
    /^([ \t\u00a0]*)([-*+])\u00a0*(?=\[[ xX]\]\s)/gm,
    (_, indent, dash) => `${indent}${dash} `,
  );
  const visible = withQuotesMasked(text)
    .replace(FRONT_MATTER_OR_COMMENT, (hidden) => hidden.replace(/[^\n]/g, " "))
    .replaceAll("\u00a0", " ");
  // Without these two, stray indentation and <details> would hide the checkboxes in them.
  const tree = fromMarkdown(visible, { extensions: [{ disable: { null: ["codeIndented", "htmlFlow"] } }] });

  const sourceOf = ({ position }: Nodes): string => {
    const margin = new RegExp(`\\n[ \\t>]{0,${(position?.start.column ?? 1) - 1}}`, "g");
    return text.slice(position?.start.offset, position?.end.offset).replace(margin, "\n");
  };
  const labelOf = ({ children: [first] }: ListItem) => (first?.type === "paragraph" ? sourceOf(first) : undefined);
  const boxes = new Map<Nodes, RegExpExecArray>();
  const findBoxes = (node: Nodes): void => {
    if (node.type === "list") for (const [item, box] of boxesIn(node, labelOf)) boxes.set(item, box);
    if ("children" in node) node.children.forEach(findBoxes);
  };
  findBoxes(tree);
  const holdsBox = (node: Nodes): boolean => boxes.has(node) || ("children" in node && node.children.some(holdsBox));

  const itemOf = (node: ListItem, first: Nodes): ChecklistEntry => {
    const box = boxes.get(node);
    const entry = newEntry({
      form: "item",
      text: sourceOf(first).slice(box?.[0].length).trim(),
      ...linesOf(node),
      bodyLine: linesOf(first).end + 1,
      margin: { width: (first.position?.start.column ?? 1) - 1, end: linesOf(node).end },
      mark: box?.[1],
      isOptional: box?.[2] !== undefined,
      isTask: box !== undefined,
    });
    for (const child of node.children.slice(1)) add(entry, child);
    return entry;
  };

  const add = (owner: ChecklistEntry, node: RootContent, list?: { caption?: string; isOrdered: boolean }): void => {
    const { line, end } = linesOf(node);
    if (node.type === "code") checkClosed(sourceOf(node), `${file.name}:${line}`);
    const first = node.type === "listItem" && node.children[0]?.type === "paragraph" ? node.children[0] : undefined;
    if (node.type === "list") {
      const before = owner.prose.at(-1);
      const leadsIn = before && !before.isCode && before.line > (owner.children.at(-1)?.line ?? 0);
      const caption = leadsIn ? before.text.split("\n").at(-1) : undefined;
      for (const child of node.children) add(owner, child, { caption, isOrdered: node.ordered === true });
    } else if (node.type === "listItem" && first && holdsBox(node)) {
      owner.children.push({ ...itemOf(node, first), caption: list?.caption });
    } else if ((node.type === "listItem" || node.type === "blockquote") && holdsBox(node)) {
      for (const child of node.children) add(owner, child);
    } else {
      const source = sourceOf(node);
      owner.prose.push({ text: source, line, end, isCode: node.type === "code" });
      if (owner.form === "item") return;
      if (node.type === "listItem" && first && list?.isOrdered) {
        const step = itemOf(node, first);
        owner.numbered.push({ ...step, text: `${/^\d+/.exec(source)?.[0]}. ${step.text}`, caption: list.caption });
      } else if (node.type === "paragraph" && STEP_PARAGRAPH.test(source))
        owner.numbered.push(newEntry({ form: "item", text: source, line, bodyLine: end + 1, end }));
    }
  };

  const root = newEntry({ form: "heading", text: "", line: 1, end: text.split("\n").length });
  const open: { entry: ChecklistEntry; depth: Heading["depth"] }[] = [];
  for (const node of tree.children) {
    if (node.type === "heading") {
      const { line, end } = linesOf(node);
      for (const { entry } of open.splice(open.findLastIndex(({ depth }) => depth < node.depth) + 1))
        entry.end = line - 1;
      const entry = headingOf(sourceOf(node), { line, bodyLine: end + 1, end: root.end });
      (open.at(-1)?.entry ?? root).children.push(entry);
      open.push({ entry, depth: node.depth });
    } else add(open.at(-1)?.entry ?? root, node);
  }
  return root;
}

/** A letter makes a box where an id follows it, or where it stands among other boxes and is not a legend's `[P]`. */
function boxesIn(list: List, labelOf: (item: ListItem) => string | undefined): [ListItem, RegExpExecArray][] {
  const found = list.children.flatMap((item): [ListItem, RegExpExecArray][] => {
    const box = BOX.exec(labelOf(item) ?? "");
    return box ? [[item, box]] : [];
  });
  const hasPlainBox = found.some(([, [, mark = ""]]) => !LETTER.test(mark));
  return found.filter(([, box]) => {
    const [taken, mark = ""] = box;
    return !LETTER.test(mark) || hasId(box.input.slice(taken.length)) || (hasPlainBox && mark.toUpperCase() !== "P");
  });
}

function headingOf(source: string, lines: Pick<ChecklistEntry, "line" | "bodyLine" | "end">): ChecklistEntry {
  const text = source.replace(/^#+\s*|\s+#+\s*$|\n\s*[=-]+\s*$/g, "").trim();
  const [box = "", mark] = /^(?:- )?\[([ xX~-])\]\s+/.exec(text) ?? [];
  return newEntry({ form: "heading", text: text.slice(box.length), mark: mark?.trim(), ...lines });
}

function linesOf({ position }: Nodes): { line: number; end: number } {
  const { start, end } = position ?? {};
  const line = start?.line ?? 1;
  // A block that is left open ends at the start of the next line.
  return { line, end: Math.max(line, (end?.line ?? 1) - Number(end?.column === 1)) };
}

function checkClosed(code: string, where: string): void {
  if (/\n[ \t]*(`{3,}|~{3,})\s*$/.test(code) || !CHECKBOX_LINE.test(code)) return;
  throw refusal(where, "this code block is never closed, so it hides the checkboxes after it. Close it.");
}
