import type { TaskRow } from "../../../app/results.ts";
import { oneLine } from "../../../model/text.ts";
import { paint } from "../output.ts";
import { STATUS_STYLE } from "./status.ts";
import { pad, terminalWidth, truncate, widthOf } from "./width.ts";

/** A line a task. On a narrow terminal the labels give way before the title does. */
export function taskTable(tasks: TaskRow[]): string[] {
  const ids = tasks.map(({ id }) => oneLine(id));
  const idWidth = ids.reduce((most, id) => Math.max(most, widthOf(id)), 0);
  const statusWidth = tasks.reduce((most, { status }) => Math.max(most, status.length), 0);
  const room = Math.max(10, terminalWidth() - idWidth - statusWidth - "  P0    ".length);

  return tasks.map((task, index) => {
    const title = truncate(oneLine(task.title), room);
    const spare = Number.isFinite(room) ? room - widthOf(title) - 2 : room;
    const remarks = spare > 3 ? truncate(remarksOn(task), spare) : "";
    const id = paint("cyan", pad(ids[index] ?? "", idWidth));
    const priority = paint(task.priority < 2 ? "bold" : "dim", `P${task.priority}`);
    const status = paint(STATUS_STYLE[task.status], task.status.padEnd(statusWidth));
    return `${id}  ${priority}  ${status}  ${title}${remarks && `  ${paint("dim", remarks)}`}`;
  });
}

function remarksOn({ kind, labels, assignee }: TaskRow): string {
  let remarks = kind === "task" ? "" : ` (${kind})`;
  if (labels.length > 0) remarks += ` #${labels.join(" #")}`;
  if (assignee) remarks += ` @${assignee}`;
  return oneLine(remarks.slice(1));
}
