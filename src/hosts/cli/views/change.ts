import type { Task } from "../../../model/task.ts";
import { oneLine } from "../../../model/text.ts";
import { type Output, paint } from "../output.ts";

export function changeLine(what: string, { id, title }: Pick<Task, "id" | "title">): string {
  return `${what} ${paint("cyan", oneLine(id))}  ${oneLine(title)}`;
}

export function reportChange(out: Output, what: string, task: Task): void {
  out.result(task, () => changeLine(what, task));
}

/** In JSON, one task is printed as itself and several as an array. */
export function reportChanges(out: Output, what: string, tasks: Task[]): void {
  out.result(tasks.length === 1 ? tasks[0] : tasks, () => tasks.map((task) => changeLine(what, task)));
}
