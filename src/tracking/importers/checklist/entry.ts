import { plain } from "../plain.ts";

/** A part of a plan that may be a task or hold some. Lines count from 1. */
export interface ChecklistEntry {
  /** An `item` is a checkbox, a bullet with checkboxes under it, or a numbered step. */
  form: "heading" | "item";
  /** The heading, or the item's first paragraph, after any box. */
  typed: string;
  /** The same with plain spaces and widths, to be matched. So is its prose. */
  text: string;
  line: number;
  /** The first line after `text`. */
  bodyLine: number;
  end: number;
  /** How far its body is indented, and to which line. */
  margin?: { width: number; end: number };
  /** What is in its box, if it has one. */
  mark?: string;
  isOptional?: boolean;
  /** The paragraph that leads into its list, such as "Acceptance criteria:". */
  caption?: string;
  /** Otherwise it is a section if it has tasks under it, and just text if not. */
  isTask: boolean;
  /** The Markdown directly under it that holds no checkbox. */
  prose: Prose[];
  children: ChecklistEntry[];
  /** The numbered steps in its prose. They become children only in a plan that has no other tasks. */
  numbered: ChecklistEntry[];
  /** Likewise its bullets. */
  bullets: ChecklistEntry[];
}

export interface Prose {
  text: string;
  line: number;
  end: number;
  isCode: boolean;
}

export function newEntry(
  given: Pick<ChecklistEntry, "form" | "typed" | "line" | "end"> & Partial<ChecklistEntry>,
): ChecklistEntry {
  return {
    text: plain(given.typed),
    bodyLine: given.line,
    isTask: false,
    prose: [],
    children: [],
    numbered: [],
    bullets: [],
    ...given,
  };
}

export function hasTasks(entry: ChecklistEntry): boolean {
  return entry.isTask || entry.children.some(hasTasks);
}

/** In the file's order. It does not look inside those that `skips` names, nor give them. */
export function entriesUnder(entry: ChecklistEntry, skips?: (entry: ChecklistEntry) => boolean): ChecklistEntry[] {
  return entry.children.flatMap((child) => (skips?.(child) ? [] : [child, ...entriesUnder(child, skips)]));
}
