import { isChecklist } from "../../../app/operations/importing.ts";
import type { BulkProgress, DroppedLink, ImportReport } from "../../../app/results.ts";
import { oneLine, plural } from "../../../model/text.ts";
import { type Output, paint } from "../output.ts";

const MOST_NAMED = 100;
const LINE_WIDTH = 100;
const PIPED_STEP = 10_000;

export function importReport(report: ImportReport): string[] {
  const { format, dryRun, tasks, groups, added, updated, unchanged, dependencies, parents, dropped } = report;
  const grouped = groups > 0 ? ` in ${plural(groups, "project")}` : "";
  const statuses = Object.entries(report.statuses).map(([status, count]) => `${count} ${status}`);
  const lost = (reason: DroppedLink["reason"]) => dropped.filter((link) => link.reason === reason).map(describeLink);
  const checks = (isUsed: boolean) =>
    report.checks.filter(({ used }) => used === isUsed).map(({ task, command }) => `${task}: ${command}`);
  return [
    `${dryRun ? "Would import" : "Imported"} ${plural(tasks, "task")}${grouped} from ${format}: ${added} new, ${updated} updated, ${unchanged} unchanged.`,
    ...(tasks > 0
      ? [
          `${statuses.join(", ")}; ${plural(dependencies, "dependency", "dependencies")}, ${plural(parents, "subtask")}.`,
        ]
      : []),
    ...block("Links dropped because their target is not there", lost("dangling")),
    ...block("Links dropped because they would deadlock", lost("deadlock")),
    ...block("Further parents, kept only as information", lost("further_parent")),
    ...report.remarks.flatMap(({ message, items }) => block(message, items)),
    ...block("Agents are given these with each task", report.documents.length > 1 ? report.documents : []),
    ...block("These commands of the plan's are their tasks' checks", checks(true)),
    ...block(
      "The plan validates tasks with these commands. To make them checks, read them and import with --with-checks",
      checks(false),
    ),
    "",
    ...nextSteps(report),
  ];
}

/** One line that is rewritten on a terminal, and a line now and then in a pipe. */
export function importProgress(out: Output): { show(progress: BulkProgress): void; clear(): void } {
  const { stderr } = process;
  return {
    show({ phase, count, total }) {
      const line = `${phase === "indexing" ? "Importing tasks" : "Writing files"}: ${count} of ${total}`;
      if (stderr.isTTY) stderr.write(`\r\x1b[K${line}`);
      else if (!out.json && count % PIPED_STEP === 0) stderr.write(`${line}\n`);
    },
    clear() {
      if (stderr.isTTY) stderr.write("\r\x1b[K");
    },
  };
}

function describeLink({ type, from, to }: DroppedLink): string {
  return `${from} ${type === "parent" ? "is a child of" : "depends on"} ${to}`;
}

/** Ids share lines; anything longer gets its own. */
function block(heading: string, items: string[]): string[] {
  if (items.length === 0) return [];
  const lines: string[] = [];
  const short = items.every((item) => !item.includes(" "));
  for (const item of items.slice(0, MOST_NAMED).map(oneLine)) {
    const fits = short && (lines.at(-1)?.length ?? LINE_WIDTH) + item.length < LINE_WIDTH;
    lines.push(fits ? `${lines.pop()}, ${item}` : `  ${item}`);
  }
  if (items.length > MOST_NAMED) lines.push(`  and ${items.length - MOST_NAMED} more, which --json lists`);
  return ["", paint("yellow", `${oneLine(heading)}${items.length > 1 ? ` (${items.length})` : ""}:`), ...lines];
}

function nextSteps({ dryRun, root, statuses, format, groups, parents }: ImportReport): string[] {
  if (dryRun) return ["Nothing was changed. Leave out --dry-run to import."];
  if (!statuses.open) return ['Nothing is open. "coppice list --all" shows every task.'];
  if (root === null || !(isChecklist(format) || format === "ralph")) return ['"coppice ready" shows what can start.'];
  if (groups === 1 && parents === 0) return [`Next: coppice run ${root}`];
  return [
    `Next: coppice run --grouped ${root}`,
    "That takes a section at a time. Leave out --grouped to land each task by itself.",
  ];
}
