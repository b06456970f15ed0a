import { messageWithoutOldOutput, withoutOldOutput } from "../../model/old-output.ts";
import type { TaskDetail } from "../../model/task.ts";
import type { Workspace } from "../../platform/project/workspace.ts";
import { secretRemover } from "../../platform/secrets/secrets.ts";
import { everyTask } from "./read.ts";

/** Every readable task, oldest first, with no output or secret in its state. */
export async function exportTasks(workspace: Workspace): Promise<TaskDetail[]> {
  const tasks = everyTask(workspace).map(withoutOutput);
  const texts = tasks.flatMap(({ resolution, notes, history }) => [
    resolution ?? "",
    ...notes.map(({ text }) => text),
    ...history.map(({ message }) => message ?? ""),
  ]);
  const remove = await secretRemover(workspace.root, texts);
  return tasks.map((task) => ({
    ...task,
    resolution: task.resolution && remove(task.resolution),
    notes: task.notes.map((note) => ({ ...note, text: remove(note.text) })),
    history: task.history.map((entry) => ({ ...entry, message: entry.message && remove(entry.message) })),
  }));
}

function withoutOutput(task: TaskDetail): TaskDetail {
  const { resolution, history } = task;
  const source = history.findLast(({ message }) => message === resolution);
  return {
    ...task,
    resolution: resolution && (source ? messageWithoutOldOutput(source, resolution) : withoutOldOutput(resolution)),
    history: history.map((entry) => ({
      ...entry,
      message: entry.message && messageWithoutOldOutput(entry, entry.message),
    })),
  };
}
