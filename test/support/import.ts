import { onTestFinished } from "vitest";
import { tidyDescription } from "../../src/platform/store/read-task-file.ts";
import { selectTasks } from "../../src/platform/store/task-lists.ts";
import { ImportPath } from "../../src/tracking/importers/files.ts";
import { importPath } from "../../src/tracking/importers/import.ts";
import { locate } from "../../src/tracking/importers/locate.ts";
import { READERS } from "../../src/tracking/importers/readers.ts";
import { Remarks } from "../../src/tracking/importers/remarks.ts";
import { openWorkspace } from "../../src/tracking/sync/open.ts";
import { everyTask, readyFilter } from "../../src/tracking/tasks/read.ts";
import { Repo, scratch } from "./repo.ts";

/** A project that imports in this process, which is many times quicker than starting the command. */
export async function importer() {
  const repo = new Repo(scratch());
  repo.git("init", "-b", "main");
  const workspace = await openWorkspace({ cwd: repo.dir, actor: "tester" }, { create: true });
  onTestFinished(() => workspace.db.close());

  /** Every task by its original id or its group, with its links named in the same way. */
  const tasks = () => {
    const all = everyTask(workspace);
    const names = new Map(all.map(({ id, source }) => [id, source?.id ?? source?.group ?? id]));
    const named = all.map((task) => ({
      ...task,
      parent: names.get(task.parent) ?? null,
      dependsOn: task.dependsOn.map((id) => names.get(id)),
    }));
    return Object.fromEntries(named.map((task) => [names.get(task.id), task]));
  };
  /** Writes the files, then imports the folder or file that the first is in. */
  const load = (files, options = {}) => {
    for (const [path, text] of Object.entries(files)) repo.write(path, text);
    return importPath(workspace, options.path ?? Object.keys(files)[0].split("/")[0], options);
  };
  /** The original ids of what can start. */
  const ready = () =>
    selectTasks(workspace.db, readyFilter(workspace, {}))
      .map(({ source }) => source.id)
      .sort();
  return { repo, workspace, tasks, load, ready };
}

/** What an import would store of this path, but for the lines that it came from. It needs no project. */
export function readItems(folder, path) {
  const remarks = new Remarks();
  const { format, files } = locate(new ImportPath(folder, path), undefined, remarks);
  const items = READERS[format](files, { remarks }).map(({ where, ...item }) => ({
    ...item,
    description: tidyDescription(item.description),
  }));
  return { format, items, remarks: remarks.list() };
}

export function jsonLines(...rows) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

/** What each task waits for, where it waits for anything. */
export function waits(tasks) {
  const entries = Object.entries(tasks).map(([name, { dependsOn }]) => [name, dependsOn.join(" ")]);
  return Object.fromEntries(entries.filter(([, blockers]) => blockers));
}

export function remarksOf(report) {
  return report.remarks.map(({ message, items }) => `${message}: ${items.join(", ")}`).join("\n");
}
