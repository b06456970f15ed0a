import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "../support.ts";
import { type MadeUpTask, madeUpTasks } from "./tasks.ts";

type File = [path: string, text: string];

/** For each tool: what `coppice import` is given, and the files in which the tool keeps these tasks. */
export const FORMATS = {
  coppice: { source: "tasks.jsonl", files: coppiceFiles },
  beads: { source: ".beads", files: beadsFiles },
  backlog: { source: "backlog", files: backlogFiles },
  taskmaster: { source: ".taskmaster", files: taskMasterFiles },
  tk: { source: ".tickets", files: tkFiles },
};

export type Format = keyof typeof FORMATS;

/** Writes the made-up tasks into a new folder, and returns the path to import. Its parent is the tool's project. */
export function writeBacklog(size: number, format: Format = "coppice"): string {
  const dir = scratch();
  for (const [path, text] of FORMATS[format].files(madeUpTasks(size))) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
  return join(dir, FORMATS[format].source);
}

function coppiceFiles(tasks: MadeUpTask[]): File[] {
  const rows = tasks.map(({ number, label, done, parent, dependsOn, ...same }) => ({
    ...same,
    id: idOf(number),
    kind: parent ? "task" : "project",
    status: done ? "done" : "open",
    labels: [label],
    parent: parent && idOf(parent),
    dependsOn: dependsOn.map(idOf),
  }));
  return [["tasks.jsonl", jsonLines(rows)]];
}

function beadsFiles(tasks: MadeUpTask[]): File[] {
  const rows = tasks.map(({ number, label, done, parent, dependsOn, createdAt, ...same }) => {
    const link = (type: string) => (to: number) => ({ issue_id: idOf(number), depends_on_id: idOf(to), type });
    return {
      ...same,
      id: idOf(number),
      issue_type: parent ? "task" : "epic",
      status: done ? "closed" : "open",
      labels: [label],
      created_at: createdAt,
      updated_at: createdAt,
      closed_at: done ? createdAt : undefined,
      dependencies: [...dependsOn.map(link("blocks")), ...(parent ? [parent] : []).map(link("parent-child"))],
    };
  });
  return [[".beads/issues.jsonl", jsonLines(rows)]];
}

function backlogFiles(tasks: MadeUpTask[]): File[] {
  const files = tasks.map((task): File => {
    const fields = frontMatter({
      id: idOf(task.number),
      title: task.title,
      status: task.done ? "Done" : "To Do",
      created_date: `'${task.createdAt.slice(0, 10)}'`,
      labels: [task.label],
      dependencies: task.dependsOn.map(idOf),
      parent_task_id: task.parent && idOf(task.parent),
      priority: priorityWord(task),
    });
    const name = `${idOf(task.number)} - ${task.title.replaceAll(" ", "-")}.md`;
    return [`backlog/tasks/${name}`, `${fields}\n## Description\n\n${task.description}\n`];
  });
  return [["backlog/config.yml", 'project_name: "Bench"\nstatuses: ["To Do", "In Progress", "Done"]\n'], ...files];
}

/** A project is a task there, and its steps are subtasks that are numbered from 1. */
function taskMasterFiles(tasks: MadeUpTask[]): File[] {
  const projects: (object & { subtasks: object[] })[] = [];
  for (const task of tasks) {
    const { number, parent, title, description } = task;
    const common = { title, description, status: task.done ? "done" : "pending", priority: priorityWord(task) };
    const dependencies = task.dependsOn.map((blocker) => blocker - (parent ?? 0));
    const entry = { id: parent ? number - parent : projects.length + 1, ...common, dependencies };
    if (parent) projects.at(-1)?.subtasks.push(entry);
    else projects.push({ ...entry, subtasks: [] });
  }
  return [[".taskmaster/tasks/tasks.json", JSON.stringify({ master: { tasks: projects } }, null, 2)]];
}

function tkFiles(tasks: MadeUpTask[]): File[] {
  return tasks.map((task) => {
    const fields = frontMatter({
      id: idOf(task.number),
      status: task.done ? "closed" : "open",
      deps: task.dependsOn.map(idOf),
      links: [],
      created: task.createdAt,
      type: task.parent ? "task" : "epic",
      priority: task.priority,
      parent: task.parent && idOf(task.parent),
      tags: [task.label],
    });
    return [`.tickets/${idOf(task.number)}.md`, `${fields}# ${task.title}\n\n${task.description}\n`];
  });
}

function idOf(number: number): string {
  return `task-${number}`;
}

function priorityWord({ priority }: MadeUpTask): string {
  return priority < 2 ? "high" : priority === 2 ? "medium" : "low";
}

function jsonLines(rows: object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

function frontMatter(fields: Record<string, string | number | string[] | null>): string {
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== null)
    .map(([key, value]) => `${key}: ${Array.isArray(value) ? `[${value.join(", ")}]` : value}\n`);
  return `---\n${lines.join("")}---\n`;
}
