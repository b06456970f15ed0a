import { oneLine } from "../../model/text.ts";
import type { TaskRow } from "../../store/task-lists.ts";
import { paint } from "../output.ts";
import { STATUS_STYLE } from "./status.ts";
import { pad, terminalWidth, truncate, widthOf } from "./width.ts";

/** A line a task. On a narrow terminal the labels give way before the title does. */
export function taskTable(tasks: TaskRow[]): string[] {
  const idWidth = tasks.reduce((most, { id }) => Math.max(most, widthOf(oneLine(id))), 0);
  const statusWidth = tasks.reduce((most, { status }) => Math.max(most, status.length), 0);
  const room = Math.max(10, terminalWidth() - idWidth - statusWidth - "  P0    ".length);

  return tasks.map((task) => {
    const title = truncate(oneLine(task.title), room);
    const spare = Number.isFinite(room) ? room - widthOf(title) - 2 : room;
    const remarks = spare > 3 ? truncate(remarksOn(task), spare) : "";
    const cells = [
      paint("cyan", pad(oneLine(task.id), idWidth)),
      paint(task.priority < 2 ? "bold" : "dim", `P${task.priority}`),
      paint(STATUS_STYLE[task.status], task.status.padEnd(statusWidth)),
      title,
      remarks && paint("dim", remarks),
    ];
    return cells.join("  ").trimEnd();
  });
}

function remarksOn({ kind, labels, assignee }: TaskRow): string {
  const remarks = [kind !== "task" && `(${kind})`, ...labels.map((label) => `#${label}`), assignee && `@${assignee}`];
  return oneLine(remarks.filter(Boolean).join(" "));
}
