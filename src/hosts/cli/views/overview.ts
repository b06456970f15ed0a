import type { Overview, RunOverview } from "../../../app/queries/overview.ts";
import { formatDuration } from "../../../model/duration.ts";
import type { FleetWorker } from "../../../model/run.ts";
import { STATUSES } from "../../../model/task.ts";
import { oneLine } from "../../../model/text.ts";
import { paint } from "../output.ts";
import { needsLines } from "./report.ts";
import { STATUS_STYLE } from "./status.ts";
import { taskTable } from "./task-table.ts";
import { fitted } from "./width.ts";

const MOST_ROWS = 10;
const BAR_WIDTH = 10;

export function overviewPage({ counts, next, inProgress, needsYou, projects, runs, workers }: Overview): string {
  const present = STATUSES.filter((status) => counts[status] > 0);
  if (present.length === 0 && runs.length + needsYou.length === 0 && !workers)
    return 'No tasks yet. Add one with "coppice add TITLE".';
  const totals = present.map((status) => {
    const total = paint(STATUS_STYLE[status], `${counts[status]} ${status.replace("_", " ")}`);
    return status === "open" ? `${total} (${counts.ready} ready)` : total;
  });
  const blocks = [
    needsLines(needsYou, MOST_ROWS).slice(1).join("\n"),
    totals.join(", "),
    ...runs.map(runBlock),
    workers && workersBlock(workers),
    block("In progress", inProgress, taskTable, "list --status in_progress"),

    block("Next", next, taskTable, "ready"),
    block("Projects", projects, (shown) => shown.map(projectLine), "tree"),
  ];
  return blocks.filter(Boolean).join("\n\n");
}

function block<T>(heading: string, items: T[], render: (items: T[]) => string[], rest: string): string {
  if (items.length === 0) return "";
  const more = items.length > MOST_ROWS ? [paint("dim", `and ${items.length - MOST_ROWS} more: coppice ${rest}`)] : [];
  return [paint("bold", heading), ...render(items.slice(0, MOST_ROWS)), ...more].join("\n");
}

function projectLine({ id, title, progress: { finished, total } }: Overview["projects"][number]): string {
  const bar = "█".repeat(total && Math.floor((BAR_WIDTH * finished) / total)).padEnd(BAR_WIDTH, "░");
  return fitted([oneLine(id), "cyan"], [`  ${bar} ${`${finished}/${total}`.padEnd(7)}  ${oneLine(title)}`]);
}

function workersBlock(workers: FleetWorker[]): string {
  const lines = workers.map(({ name, slots, busy }) => fitted([oneLine(name), "cyan"], [`  ${busy} of ${slots} busy`]));
  const none = 'None. Attempts wait until "coppice worker" is started in a clone.';
  return [paint("bold", "Workers"), ...(lines.length > 0 ? lines : [none])].join("\n");
}

function runBlock({ id, state, target, startedAt, attempts }: RunOverview): string {
  const age = formatDuration(Date.now() - Date.parse(startedAt));
  const how = state === "dead" ? 'was killed; "coppice run" carries on' : `${state}, started ${age} ago`;
  const lines = attempts.map(({ task, title, number, stage }) =>
    fitted([oneLine(task), "cyan"], [`  ${stage}, attempt ${number}`, "yellow"], [`  ${oneLine(title)}`]),
  );
  return [`${paint("bold", `Run ${id}`)} into ${oneLine(target)}: ${how}`, ...lines].join("\n");
}
