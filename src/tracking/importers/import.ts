import { posix, relative, sep } from "node:path";
import { CoppiceError } from "../../model/errors.ts";
import { checkTitle } from "../../model/limits.ts";
import { isFinished, STATUSES, type Status } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { type BulkProgress, writeInBulk } from "../tasks/bulk.ts";
import { planDocuments } from "./documents.ts";
import { ImportPath } from "./files.ts";
import { type Format, holdsOnePlan } from "./formats.ts";
import { identify } from "./identify.ts";
import { type Item, isGroup, nameOf } from "./item.ts";
import type { DroppedLink } from "./links.ts";
import { locate } from "./locate.ts";
import { type OfferedCheck, offerChecks } from "./own-checks.ts";
import { planImport } from "./plan.ts";
import type { Planned } from "./planned.ts";
import { READERS } from "./readers.ts";
import { at, type Remark, Remarks } from "./remarks.ts";
import { cancelEmptySections, type ImportOutcome, settleProjects, writePlanned } from "./write.ts";

export interface ImportOptions {
  /** Refuses files outside this folder. */
  within?: string;
  /** Worked out from the path when absent. */
  format?: Format;
  dryRun?: boolean;
  /** Leaves out the order that a checklist only implies. */
  parallel?: boolean;
  /** Makes the command that the source gives as a task's validation its own check. */
  withChecks?: boolean;
  onProgress?(progress: BulkProgress): void;
}

/** The counts leave out the projects that were made only to group items, except for `groups` itself. */
export interface ImportReport extends Record<ImportOutcome, number> {
  format: Format;
  dryRun: boolean;
  /** The project that holds everything, if there is one. */
  root: string | null;
  tasks: number;
  groups: number;
  statuses: Partial<Record<Status, number>>;
  /** Links from one item to another. */
  dependencies: number;
  parents: number;
  dropped: DroppedLink[];
  remarks: Remark[];
  checks: OfferedCheck[];
  /** The files that agents are given with a task of this plan. */
  documents: string[];
}

const PROGRESS_STEP = 1000;

/** Imports a plan, a backlog or an export, all or nothing. */
export function importPath(workspace: Workspace, path: string, options: ImportOptions = {}): ImportReport {
  const { dryRun = false, parallel, withChecks = false, onProgress } = options;
  const remarks = new Remarks();
  const { format, place, files, beside } = locate(
    new ImportPath(workspace.cwd, path, options.within),
    options.format,
    remarks,
  );
  const items = READERS[format](files, { remarks, parallel, beside });
  if (items.length === 0) {
    throw new CoppiceError("invalid_input", `${place.name} holds no tasks, so nothing was imported.`);
  }
  for (const item of items) item.title = at(item.where, () => checkTitle(item.title));
  const origin = relative(workspace.repository.checkout, place.absolute).replaceAll(sep, "/") || ".";
  const isFolder = place.isFolder;
  const pathOf = ({ file }: Item) => (isFolder && file ? posix.join(origin, file) : origin);
  const plans = holdsOnePlan(format) ? [...new Set(items.map(pathOf))] : [];
  const documents = plans.flatMap((plan) => planDocuments(workspace.repository.checkout, plan).map(({ path }) => path));

  return writeInBulk(workspace, { dryRun, onProgress }, () => {
    const { identified, left } = identify(workspace, items, { format, pathOf }, remarks);
    const { tasks, dropped } = planImport(workspace, identified, remarks);
    const checks = offerChecks(workspace, tasks, withChecks, remarks);
    if (holdsOnePlan(format)) for (const { said, item } of tasks) said.readFrom = pathOf(item);
    remarkOnLeftovers(tasks, remarks);
    const outcomes = { added: 0, updated: 0, unchanged: 0 };
    const now = Date.now();
    for (const [index, task] of tasks.entries()) {
      const outcome = writePlanned(workspace, task, now);
      if (!isGroup(task.item)) outcomes[outcome]++;
      if ((index + 1) % PROGRESS_STEP === 0) onProgress?.({ phase: "indexing", count: index + 1, total: tasks.length });
    }
    for (const { id, title } of cancelEmptySections(workspace, left))
      remarks.add("No longer in the source, and left as it is", `${id} (${title})`);
    settleProjects(workspace, tasks);
    return {
      format,
      dryRun,
      ...summary(tasks),
      ...outcomes,
      dropped,
      remarks: remarks.list(),
      checks,
      documents: [...new Set(documents)],
    };
  });
}

/** Other tools let a parent close over open children. Coppice would offer those as work. */
function remarkOnLeftovers(tasks: Planned[], remarks: Remarks): void {
  const finished = new Set(tasks.filter(({ said }) => isFinished(said.progress.status)).map(({ id }) => id));
  for (const { item, after } of tasks) {
    if (
      finished.has(after.content.parent ?? "") &&
      after.progress.status === "open" &&
      !item.native &&
      !isGroup(item)
    ) {
      remarks.add("Still open under a finished parent", nameOf(item));
    }
  }
}

function summary(
  all: Planned[],
): Pick<ImportReport, "root" | "tasks" | "groups" | "statuses" | "dependencies" | "parents"> {
  const groups = new Set(all.filter(({ item }) => isGroup(item)).map(({ id }) => id));
  const tasks = all.filter(({ id }) => !groups.has(id)).map(({ after }) => after);
  const isItem = (id: string | null) => id !== null && !groups.has(id);
  const [top, another] = all.filter(({ after }) => after.content.parent === null);
  const counts = STATUSES.map((status) => [status, tasks.filter(({ progress }) => progress.status === status).length]);
  return {
    root: top && !another && groups.has(top.id) ? top.id : null,
    tasks: tasks.length,
    groups: groups.size,
    statuses: Object.fromEntries(counts.filter(([, count]) => count !== 0)),
    dependencies: tasks.reduce((sum, { content }) => sum + content.dependsOn.filter(isItem).length, 0),
    parents: tasks.filter(({ content }) => isItem(content.parent)).length,
  };
}
