import type { Task } from "../../model/task.ts";
import { oneLine } from "../../model/text.ts";
import type { Context } from "../command.ts";
import { type Output, paint } from "../output.ts";

export function changeLine(what: string, { id, title }: Pick<Task, "id" | "title">): string {
  return `${what} ${paint("cyan", oneLine(id))}  ${oneLine(title)}`;
}

export function reportChange(out: Output, what: string, task: Task): void {
  out.result(task, () => changeLine(what, task));
}

/** Changes all the tasks or none. In JSON, one id gives the task and several give an array. */
export function changeEach(
  { workspace, out }: Context,
  what: string,
  ids: string[],
  change: (id: string) => Task,
): void {
  const tasks = workspace.db.transaction(() => ids.map(change));
  out.result(tasks.length === 1 ? tasks[0] : tasks, () => tasks.map((task) => changeLine(what, task)));
}
