/**
 * Entries of every kind but `other` stand alone: which of two new ones comes first does not matter. A statement or a
 * paragraph is `other`, since it may depend on what comes just before it.
 */
export type EntryKind =
  "prelude" | "import" | "item" | "key" | "definition" | "comment" | "section" | "footnote" | "other";

/** What a format knows of an entry. */
export interface Identity {
  kind: EntryKind;
  /** Finds it again in another version of the file. It need not be unique. */
  name: string;
  /** The names that no neighbour may also define. */
  defines: string[];
  /** Where neighbours are in order by this, they stay so. */
  sortsAs?: string | undefined;
  /** It only gathers other entries, so two new ones of one name become one. */
  gathers?: boolean;
  /** Its name is only a heading, so it is the same entry under another. */
  isTitled?: boolean;
}

/** A file, or an entry, is text with groups of entries in it. Text comes first and last, and between any two groups. */
export type Part = string | Group;

export interface Entry extends Identity {
  /** The white space before it. */
  gap: string;
  /** With the comments above it. */
  parts: Part[];
  text: string;
  /** What follows it and its separator on its last line. */
  remark: string;
}

export interface Group {
  /** Tells it from the other groups of the same entry. */
  label: string;
  entries: Entry[];
  separator: "" | ",";
  endsWithSeparator: boolean;
}

/** Reads a whole file. Undefined if it is not valid. */
export type Reader = (text: string) => Reading | undefined | Promise<Reading | undefined>;

export interface Reading {
  parts: Part[];
  /** Syntax errors. A grammar may find some in good code, so what tells is a rise. */
  faults?: number;
}

export function textOf(parts: Part[]): string {
  return parts.map((part) => (typeof part === "string" ? part : textOfGroup(part))).join("");
}

export function groupsIn(parts: Part[]): Group[] {
  return parts.filter((part) => typeof part !== "string");
}

export function standsAlone({ kind }: Identity): boolean {
  return kind !== "other";
}

export function firstLine(text: string): string {
  return (text.split("\n", 1)[0] ?? "").trim();
}

function textOfGroup({ entries, separator, endsWithSeparator }: Group): string {
  const after = (index: number) => (index < entries.length - 1 || endsWithSeparator ? separator : "");
  return entries.map(({ gap, text, remark }, index) => gap + text + after(index) + remark).join("");
}
