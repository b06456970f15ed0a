import type { Task } from "../../model/task.ts";
import { oneLine } from "../../model/text.ts";
import { paint } from "../output.ts";
import { STATUS_STYLE } from "./status.ts";
import { pad, terminalWidth, truncate, widthOf } from "./width.ts";

/** A line a task. On a narrow terminal the labels give way before the title does. */
export function taskTable(tasks: Task[]): string[] {
  const widest = (cell: (task: Task) => string) => tasks.reduce((most, task) => Math.max(most, widthOf(cell(task))), 0);
  const idWidth = widest((task) => oneLine(task.id));
  const statusWidth = widest((task) => task.status);
  const room = Math.max(10, terminalWidth() - idWidth - statusWidth - "  P0    ".length);

  return tasks.map((task) => {
    const title = truncate(oneLine(task.title), room);
    const spare = Number.isFinite(room) ? room - widthOf(title) - 2 : room;
    const remarks = spare > 3 ? truncate(remarksOn(task), spare) : "";
    const cells = [
      paint("cyan", pad(oneLine(task.id), idWidth)),
      paint(task.priority < 2 ? "bold" : "dim", `P${task.priority}`),
      paint(STATUS_STYLE[task.status], pad(task.status, statusWidth)),
      title,
      remarks && paint("dim", remarks),
    ];
    return cells.join("  ").trimEnd();
  });
}

function remarksOn({ kind, labels, assignee }: Task): string {
  const remarks = [kind !== "task" && `(${kind})`, ...labels.map((label) => `#${label}`), assignee && `@${assignee}`];
  return oneLine(remarks.filter(Boolean).join(" "));
}
