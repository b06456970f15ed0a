import { readBacklog } from "./backlog.ts";
import { readBeads } from "./beads.ts";
import { readChecklist } from "./checklist/read.ts";
import { readExport } from "./coppice.ts";
import type { Format } from "./formats.ts";
import { readGitHub } from "./github.ts";
import type { Reader } from "./item.ts";
import { readJira } from "./jira.ts";
import { readLinear } from "./linear.ts";
import { readQueues } from "./queues.ts";
import { readRalph } from "./ralph.ts";
import { readTaskMaster } from "./taskmaster.ts";
import { readTk } from "./tk.ts";

export const READERS: Record<Format, Reader> = {
  checklist: readChecklist,
  openspec: readChecklist,
  speckit: readChecklist,
  kiro: readChecklist,
  bmad: readChecklist,
  gsd: readChecklist,
  ralph: readRalph,
  taskmaster: readTaskMaster,
  beads: readBeads,
  backlog: readBacklog,
  tk: readTk,
  octopoid: readQueues,
  github: readGitHub,
  jira: readJira,
  linear: readLinear,
  coppice: readExport,
};
