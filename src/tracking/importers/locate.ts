import { existsSync } from "node:fs";
import { basename } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { isGsdPlanName } from "./checklist/gsd.ts";
import type { ImportPath } from "./files.ts";
import { FORMATS, type Format, isChecklist } from "./formats.ts";
import type { SourceFile } from "./item.ts";
import { queueNamed } from "./queues.ts";
import { READERS } from "./readers.ts";
import type { Remarks } from "./remarks.ts";
import { formatOfFile, formatOfTaskFile } from "./sniff.ts";

export interface Located {
  format: Format;
  /** The file or folder that the tool itself would call its data, however the user pointed at it. */
  place: ImportPath;
  files: SourceFile[];
  /** For GSD's plans, the names in their folder. */
  beside?: string[];
}

/** Where each tool keeps its data, seen from a project's root and from the folders on the way down. */
const HOMES: [Format, string[]][] = [
  ["checklist", ["tasks.md"]],
  ["beads", [".beads/issues.jsonl", ".beads/beads.jsonl", "issues.jsonl", "beads.jsonl"]],
  ["backlog", ["backlog", ".backlog"]],
  ["taskmaster", [".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json"]],
  ["ralph", ["prd.json", "ralph/prd.json", "scripts/ralph/prd.json"]],
  ["tk", [".tickets"]],
  ["octopoid", [".orchestrator/shared/queue", "shared/queue", ".octopoid/tasks", "queue"]],
];

/** Where OpenSpec, Spec Kit and Kiro keep a folder for each plan. */
const PLAN_FOLDERS = ["openspec/changes", "changes", "specs", ".kiro/specs"];

const FOLDER_FORMATS: Format[] = ["backlog", "tk", "octopoid"];
const BACKLOG_TASKS = /^(tasks|completed)\//i;

/** Finds and reads the files that `given` stands for, and works out their format unless it is `asked`. */
export function locate(given: ImportPath, asked: Format | undefined, remarks: Remarks): Located {
  if (!given.isFile && !given.isFolder) {
    throw new CoppiceError("not_found", `There is no file or folder at ${given.name}. Check the path.`);
  }
  if (given.entries().some(isGsdPlanName) && (!asked || isChecklist(asked)))
    return { format: asked ?? "gsd", place: given, files: given.read(isGsdPlanName), beside: given.entries() };
  const { format, place } = given.isFile ? { format: asked, place: given } : homeIn(given, asked);
  if (place.isFile) {
    const files = place.read();
    const stated = asked ?? (format === "checklist" ? undefined : format);
    const beside = /plan\.md$/i.test(place.name) ? place.below("..").entries() : undefined;
    return { format: stated ?? formatOfFile(place, files[0]?.text ?? ""), place, files, beside };
  }
  if (!format || !FOLDER_FORMATS.includes(format)) throw unrecognised(given, asked);
  const root = format === "backlog" ? backlogRootOf(place) : undefined;
  if (!root) return { format, place, files: place.read() };

  for (const path of root.markdownPaths().filter((path) => path.includes("/") && !BACKLOG_TASKS.test(path))) {
    remarks.add("Left out, as only tasks/ and completed/ are imported", path.replace(/\/.*/s, "/"));
  }
  const config = root.find("config.yml") ?? root.find("config.yaml") ?? backlogConfigAbove(root);
  return { format, place: root, files: [...root.read((path) => BACKLOG_TASKS.test(path)), ...(config?.read() ?? [])] };
}

function homeIn(folder: ImportPath, asked: Format | undefined): { format: Format | undefined; place: ImportPath } {
  const homes = HOMES.filter(([format]) => !asked || READERS[format] === READERS[asked]).flatMap(([format, paths]) => {
    const place = paths.map((path) => folder.find(path)).find((found) => found && isHome(format, found));
    return place ? [{ format, place }] : [];
  });
  if (homes.length === 0 && (!asked || isChecklist(asked)))
    homes.push(...plansIn(folder).map((place) => ({ format: "checklist" as const, place })));
  const own = asked ? undefined : formatOfFolder(folder);
  if (own || homes.length === 0) return { format: own ?? asked, place: folder };
  const [home, another] = homes;
  if (home && !another) return home;
  const names = homes.map(({ place }) => place.name).join(", ");
  throw new CoppiceError("ambiguous", `${folder.name} holds several backlogs: ${names}. Import one at a time.`);
}

function plansIn(folder: ImportPath): ImportPath[] {
  const holders = PLAN_FOLDERS.includes(basename(folder.absolute).toLowerCase())
    ? [folder]
    : PLAN_FOLDERS.flatMap((path) => folder.find(path) ?? []);
  return holders
    .flatMap((holder) => holder.entries().flatMap((name) => holder.below(name).find("tasks.md") ?? []))
    .filter((plan) => plan.isFile);
}

function isHome(format: Format, place: ImportPath): boolean {
  return FOLDER_FORMATS.includes(format) ? place.isFolder && formatOfFolder(place) === format : place.isFile;
}

/** The format of a folder that is itself a tool's data. */
function formatOfFolder(folder: ImportPath): Format | undefined {
  if (basename(folder.absolute).toLowerCase() === ".tickets") return "tk";
  if (backlogRootOf(folder)) return "backlog";
  const queues = folder.entries().filter((name) => queueNamed(name) && folder.find(name.toLowerCase())?.isFolder);
  return queues.length > 0 ? "octopoid" : formatOfFilesIn(folder);
}

/** Tasks link across `tasks/` and `completed/`, so either stands for the whole. */
function backlogRootOf(folder: ImportPath): ImportPath | undefined {
  const root = BACKLOG_TASKS.test(`${basename(folder.absolute)}/`) ? folder.below("..") : folder;
  return isBacklogRoot(root) ? root : undefined;
}

/** The folder above may be outside what an agent may read. */
function backlogConfigAbove(root: ImportPath): ImportPath | undefined {
  const config = root.below("../backlog.config.yml");
  return existsSync(config.absolute) ? config : undefined;
}

function isBacklogRoot(folder: ImportPath): boolean {
  const lists = ["tasks", "completed"].flatMap((name) => folder.find(name) ?? []).filter((list) => list.isFolder);
  const isNamed = /^\.?backlog$/i.test(basename(folder.absolute));
  return lists.some((list) => isNamed || formatOfFilesIn(list) === "backlog");
}

const MOST_SAMPLED = 50;

function formatOfFilesIn(folder: ImportPath): Format | undefined {
  const names = folder.entries().filter((name) => /^[^.].*\.md$/i.test(name));
  for (const file of names.slice(0, MOST_SAMPLED).map((name) => folder.below(name))) {
    const format = file.isFile ? formatOfTaskFile(file.read()[0]?.text ?? "") : undefined;
    if (format) return format;
  }
  return names.some((name) => /^TASK-\S+$/.test(name)) ? "octopoid" : undefined;
}

function unrecognised({ name }: ImportPath, asked: Format | undefined): CoppiceError {
  const advice = asked
    ? `${asked} data. Give the file itself.`
    : `tasks in a known format. Give the file itself, or --format: ${FORMATS.join(", ")}.`;
  return new CoppiceError("invalid_input", `${name} holds no ${advice}`);
}
