import { readBacklog } from "./backlog.ts";
import { readBeads } from "./beads.ts";
import { readChecklist } from "./checklist/read.ts";
import { readExport } from "./coppice.ts";
import type { Reader } from "./item.ts";
import { readQueues } from "./queues.ts";
import { readTaskMaster } from "./taskmaster.ts";
import { readTk } from "./tk.ts";

export const READERS = {
  checklist: readChecklist,
  openspec: readChecklist,
  speckit: readChecklist,
  beads: readBeads,
  backlog: readBacklog,
  taskmaster: readTaskMaster,
  tk: readTk,
  octopoid: readQueues,
  coppice: readExport,
} satisfies Record<string, Reader>;

export type Format = keyof typeof READERS;

export const FORMATS = Object.keys(READERS) as Format[];

export function isChecklist(format: Format): boolean {
  return READERS[format] === readChecklist;
}
