import { createHash } from "node:crypto";
import { defaultContent, type HistoryEntry, type Source, type Status, type TaskContent } from "../../model/task.ts";
import type { Remarks } from "./remarks.ts";

export interface SourceFile {
  /** As messages name it. */
  name: string;
  /** Below the folder being imported, with forward slashes. */
  path: string;
  text: string;
}

/** A task as another tool's files state it. `parent` and `dependsOn` hold keys, which may dangle or loop. */
export interface Item extends Omit<TaskContent, "source" | "createdAt"> {
  /** What links call it. When two items share a key, links go to the first. */
  key: string;
  /** Its id in the original, or its name as a group. */
  name: Pick<Source, "id" | "group">;
  /** The part of the source that the name is unique in, such as a Task Master tag. */
  scope?: string;
  /** The file that it is from, where a folder holds several plans. */
  file?: string;
  /** A command that the source gives as its validation. It is run only if the user asks for that. */
  check?: string;
  /** A task has one parent. These are only reported. */
  furtherParents?: string[];
  /** The file and line. */
  where: string;
  /** Dependencies that follow only from position. They give way to stated ones without a remark. */
  impliedAfter: string[];
  status: Status;
  assignee: string | null;
  resolution: string | null;
  createdAt?: number;
  updatedAt?: number;
  notes: ItemNote[];
  /** Only Coppice's own export has these. Its keys are task ids, and are kept. */
  native?: {
    source: Source | null;
    leaseUntil: number | null;
    data: Record<string, string>;
    history?: (Omit<HistoryEntry, "at"> & { at: number })[];
  };
}

export interface ItemNote {
  text: string;
  author?: string;
  at?: number;
}

export interface ReadOptions {
  /** Takes what the reader had to guess or leave out. */
  remarks: Remarks;
  /** Leaves out the order that a checklist only implies. */
  parallel?: boolean;
  /** The names of the files in the folder of a GSD plan. */
  beside?: string[];
}

/** A pure function that gives every item or refuses with a file and line. */
export type Reader = (files: SourceFile[], options: ReadOptions) => Item[];

export function newItem(given: Pick<Item, "key" | "title" | "where"> & Partial<Item>): Item {
  return {
    ...defaultContent(),
    name: { id: given.key },
    impliedAfter: [],
    status: "open",
    assignee: null,
    resolution: null,
    notes: [],
    ...given,
  };
}

/** A project that the source does not list as an item. Its status follows its children's. */
export function newGroup(group: string, given: Pick<Item, "title" | "where"> & Partial<Item>): Item {
  return newItem({ key: `group:${group}`, name: { group }, kind: "project", ...given });
}

/** Blocked, so that a person is told of it, and a draft, so that reopening it does not give it to an agent. */
export const FOR_A_PERSON = {
  kind: "draft",
  status: "blocked",
  resolution: "This is for a person, and no agent is given it. Once you have seen to it, reopen it and mark it done.",
} satisfies Partial<Item>;

/** For an item that the source gives no id. */
export function idFromTitle(title: string): string {
  return createHash("sha256").update(title.normalize()).digest("hex").slice(0, 8);
}

export function isGroup(item: Item): boolean {
  return item.name.group !== undefined;
}

/** How a report refers to it. */
export function nameOf(item: Item): string {
  if (item.name.id === undefined) return `"${item.title}"`;
  return item.scope === undefined ? item.name.id : `${item.scope}:${item.name.id}`;
}
