import type { Heading, ListItem, Nodes, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { CoppiceError } from "../../../model/errors.ts";
import { checkSize, LIMITS } from "../../../model/limits.ts";
import type { SourceFile } from "../item.ts";
import { refusal, tooDeep } from "../remarks.ts";

/** A heading, a checkbox, or a plain bullet with checkboxes under it. */
export interface ChecklistEntry {
  /** The heading, or the bullet's first paragraph after its box. */
  text: string;
  line: number;
  /** What is in the box. Absent from a section. */
  mark?: string;
  /** The Markdown directly under it that holds no checkbox. */
  prose: Prose[];
  children: ChecklistEntry[];
}

export interface Prose {
  text: string;
  line: number;
  isCode: boolean;
}

/** A letter or digit in brackets is a tag or a footnote, as in `[P]` and `[1]`, and `[x](…)` is a link. */
const BOX = /^\[[ \t\u00a0]*(x|[^\p{L}\p{N}\s\]]\uFE0F?|)[ \t]*\](?!\()\s*/iu;
const CHECKBOX_LINE = /^[ \t]*(?:[-*+]|\d+[.)])[ \t]*\[[ x]\]/im;
const FRONT_MATTER_OR_COMMENT = /(?<![\s\S])---\n(?=\w+:)[\s\S]*?\n---$|^[ \t]*<!--[\s\S]*?-->/gm;

/** The file as a tree under an untitled entry. */
export function outlineOf(file: SourceFile): ChecklistEntry {
  checkLimits(file);
  // Slips that leave a line looking like a checkbox to people: no space after the dash, or a no-break one.
  const text = file.text.replace(
    /^([ \t\u00a0]*)([-*+])\u00a0*(?=\[[ xX]\]\s)/gm,
    (_, indent, dash) => `${indent}${dash} `,
  );
  const visible = text
    .replace(FRONT_MATTER_OR_COMMENT, (hidden) => hidden.replace(/[^\n]/g, " "))
    .replaceAll("\u00a0", " ");
  // Without these two, stray indentation and <details> would hide the checkboxes in them.
  const tree = fromMarkdown(visible, { extensions: [{ disable: { null: ["codeIndented", "htmlFlow"] } }] });

  const sourceOf = ({ position }: Nodes): string => {
    const margin = new RegExp(`\\n[ \\t>]{0,${(position?.start.column ?? 1) - 1}}`, "g");
    return text.slice(position?.start.offset, position?.end.offset).replace(margin, "\n");
  };
  const boxOf = ({ children: [first] }: ListItem) => (first?.type === "paragraph" ? BOX.exec(sourceOf(first)) : null);
  const holdsBox = (node: Nodes): boolean =>
    (node.type === "listItem" && boxOf(node) !== null) || ("children" in node && node.children.some(holdsBox));

  const add = (owner: ChecklistEntry, node: RootContent): void => {
    const line = lineOf(node);
    if (node.type === "code") checkClosed(sourceOf(node), `${file.name}:${line}`);
    if (node.type === "listItem" && holdsBox(node)) {
      const [first, ...rest] = node.children;
      const box = boxOf(node);
      const label = first?.type === "paragraph" ? sourceOf(first).slice(box?.[0].length) : undefined;
      const entry = label === undefined ? owner : { ...section(label, line), mark: box?.[1] };
      if (entry !== owner) owner.children.push(entry);
      for (const child of entry === owner ? node.children : rest) add(entry, child);
    } else if (node.type === "list" || (node.type === "blockquote" && holdsBox(node))) {
      for (const child of node.children) add(owner, child);
    } else if (node.type !== "thematicBreak") {
      owner.prose.push({ text: sourceOf(node), line, isCode: node.type === "code" });
    }
  };

  const root = section("", 1);
  const open: { entry: ChecklistEntry; depth: Heading["depth"] }[] = [];
  for (const node of tree.children) {
    if (node.type === "heading") {
      while ((open.at(-1)?.depth ?? 0) >= node.depth) open.pop();
      const entry = section(sourceOf(node).replace(/^#+\s*|\s+#+\s*$|\n\s*[=-]+\s*$/g, ""), lineOf(node));
      (open.at(-1)?.entry ?? root).children.push(entry);
      open.push({ entry, depth: node.depth });
    } else add(open.at(-1)?.entry ?? root, node);
  }
  return root;
}

export function hasTasks(entry: ChecklistEntry): boolean {
  return entry.mark !== undefined || entry.children.some(hasTasks);
}

function section(text: string, line: number): ChecklistEntry {
  return { text: text.trim(), line, prose: [], children: [] };
}

function lineOf({ position }: Nodes): number {
  return position?.start.line ?? 1;
}

function checkClosed(code: string, where: string): void {
  if (/\n[ \t]*(`{3,}|~{3,})\s*$/.test(code) || !CHECKBOX_LINE.test(code)) return;
  throw refusal(where, "this code block is never closed, so it hides the checkboxes after it. Close it.");
}

/** Markdown parsers slow down more than in proportion to a file's length, its lines' and its depth. */
function checkLimits({ name, text }: SourceFile): void {
  checkSize(`The checklist ${name}`, Buffer.byteLength(text), LIMITS.checklistBytes);
  const { nestingLevels, checklistLineCharacters } = LIMITS;
  const nested = new RegExp(`^(?:[ \\t]{${nestingLevels * 4},}[-*+]|(?:[ \\t]*(?:>|[-*+] )){${nestingLevels}})`);
  for (const [index, line] of text.split("\n").entries()) {
    if (line.length > checklistLineCharacters) {
      const fault = `the line is over the limit of ${checklistLineCharacters} characters. Split it.`;
      throw new CoppiceError("limit_exceeded", `${name}:${index + 1}: ${fault}`);
    }
    if (nested.test(line)) throw tooDeep(`${name}:${index + 1}`);
  }
}
