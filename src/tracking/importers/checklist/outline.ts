import type { SourceFile } from "../item.ts";
import { plain } from "../plain.ts";
import { refusal } from "../remarks.ts";
import { type Block, blocksOf } from "./blocks.ts";
import { type ChecklistEntry, newEntry } from "./entry.ts";
import { hasId } from "./labels.ts";
import { withQuotesMasked } from "./quotes.ts";

/** `[1]` is a footnote, and `[x](…)` a link. Kiro puts a star after the box of an optional task. */
const BOX = /^\[[ \t]*([^\p{N}\s\]]\uFE0F?|)[ \t]*\](?![(:[])(\\?\*(?=\s))?\s*/u;
/** Such a letter may as well be a tag, as in `[P]`. */
const LETTER = /^(?!x)\p{L}$/iu;
const CHECKBOX_LINE = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]*\[[ x]\]/im;
const FRONT_MATTER_OR_COMMENT = /(?<![\s\S])\s*---[ \t]*\n(?=[\w-]+:)[\s\S]*?\n---[ \t]*$|^[ \t]*<!--[\s\S]*?-->/gm;
const STEP_PARAGRAPH = /^[*_]*(?:step|task) \d[\w.]*[*_]*\s*[:.–—-]/i;

/** The file as a tree under an untitled entry, in which the checkboxes are the tasks. */
export function outlineOf(file: SourceFile): ChecklistEntry {
  // With no space after its dash, a line still looks like a checkbox to people.
  const text = file.text.replace(/^[^\S\n]*[-*+](?=\[[^\S\n]\]\s|\[x\]\s)/gim, "$& ");
  const blocks = blocksOf(
    withQuotesMasked(plain(text)).replace(FRONT_MATTER_OR_COMMENT, (hidden) => hidden.replace(/[^\n]/g, " ")),
  );

  const lines = text.split("\n");
  const sourceOf = ({ line, column, end }: Block): string => {
    const margin = new RegExp(`\\n(?:[^\\S\\n]|>){0,${column}}`, "g");
    return lines
      .slice(line - 1, end)
      .join("\n")
      .slice(column)
      .replace(margin, "\n");
  };
  const labelOf = (item: Block) => {
    const paragraph = openingOf(item);
    return paragraph && plain(sourceOf(paragraph));
  };
  const boxes = new Map<Block, RegExpExecArray>();
  const findBoxes = (block: Block): void => {
    if (block.type === "list") for (const [item, box] of boxesIn(block, labelOf)) boxes.set(item, box);
    block.children.forEach(findBoxes);
  };
  blocks.forEach(findBoxes);
  const holdsBox = (block: Block): boolean => boxes.has(block) || block.children.some(holdsBox);

  const itemOf = (item: Block, first: Block): ChecklistEntry => {
    const box = boxes.get(item);
    const entry = newEntry({
      form: "item",
      typed: sourceOf(first).slice(box?.[0].length).trim(),
      line: item.line,
      end: item.end,
      bodyLine: first.end + 1,
      margin: { width: first.column, end: item.end },
      mark: box?.[1],
      isOptional: box?.[2] !== undefined,
      isTask: box !== undefined,
    });
    for (const child of item.children.slice(1)) add(entry, child);
    return entry;
  };

  const add = (owner: ChecklistEntry, block: Block, list?: { caption?: string; isOrdered: boolean }): void => {
    const { type, line, end, isOrdered } = block;
    if (type === "code") checkClosed(plain(sourceOf(block)), `${file.name}:${line}`);
    const first = openingOf(block);
    if (type === "list") {
      const before = owner.prose.at(-1);
      const leadsIn = before && !before.isCode && before.line > (owner.children.at(-1)?.line ?? 0);
      const caption = leadsIn ? before.text.split("\n").at(-1) : undefined;
      for (const child of block.children) add(owner, child, { caption, isOrdered });
    } else if (first && holdsBox(block)) {
      owner.children.push({ ...itemOf(block, first), caption: list?.caption });
    } else if (holdsBox(block)) {
      for (const child of block.children) add(owner, child);
    } else {
      const typed = sourceOf(block);
      const source = plain(typed);
      owner.prose.push({ text: source, line, end, isCode: type === "code" });
      if (owner.form === "item") return;
      if (first && list?.isOrdered) {
        const step = itemOf(block, first);
        const number = `${/^\d+/.exec(source)?.[0]}. `;
        owner.numbered.push({ ...step, typed: number + step.typed, text: number + step.text, caption: list.caption });
      } else if (first) owner.bullets.push({ ...itemOf(block, first), caption: list?.caption });
      else if (type === "paragraph" && STEP_PARAGRAPH.test(source))
        owner.numbered.push(newEntry({ form: "item", typed, line, bodyLine: end + 1, end }));
    }
  };

  const root = newEntry({ form: "heading", typed: "", line: 1, end: lines.length });
  const open: { entry: ChecklistEntry; depth: number }[] = [];
  for (const block of blocks) {
    if (block.type === "heading") {
      const { line, end, depth } = block;
      for (const { entry } of open.splice(open.findLastIndex((outer) => outer.depth < depth) + 1)) entry.end = line - 1;
      const entry = headingOf(sourceOf(block), { line, bodyLine: end + 1, end: root.end });
      (open.at(-1)?.entry ?? root).children.push(entry);
      open.push({ entry, depth });
    } else add(open.at(-1)?.entry ?? root, block);
  }
  return root;
}

/** The paragraph that a list item begins with. */
function openingOf({ type, children: [first] }: Block): Block | undefined {
  return type === "item" && first?.type === "paragraph" ? first : undefined;
}

/** A letter makes a box where an id follows it, or where it stands among other boxes and is not a legend's `[P]`. */
function boxesIn(list: Block, labelOf: (item: Block) => string | undefined): [Block, RegExpExecArray][] {
  const found = list.children.flatMap((item): [Block, RegExpExecArray][] => {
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
  const text = source.replace(/^[#＃]+\s*|\s+#+\s*$|\n\s*[=-]+\s*$/g, "").trim();
  const [box = "", mark] = /^(?:- )?\[([ xX~-])\]\s+/.exec(plain(text)) ?? [];
  return newEntry({ form: "heading", typed: text.slice(box.length), mark: mark?.trim(), ...lines });
}

function checkClosed(code: string, where: string): void {
  if (/\n[ \t]*(`{3,}|~{3,})\s*$/.test(code) || !CHECKBOX_LINE.test(code)) return;
  throw refusal(where, "this code block is never closed, so it hides the checkboxes after it. Close it.");
}
